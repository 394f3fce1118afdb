package jit

// Tally counts how much help generated code needed, so that tests can show that it ran.
type Tally struct {
	// Exits counts the returns to Go, the last one included.
	Exits int
	// Declined counts the values that were left to the Go engine.
	Declined int
}
