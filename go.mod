module github.com/mach/mach

go 1.26
