module github.com/mach/mach

go 1.27.0

toolchain go1.27.5

require (
	golang.org/x/arch v0.34.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
	google.golang.org/protobuf v1.36.12
)
