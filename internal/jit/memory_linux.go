package jit

// Linux does not check the signatures of pages.
func checkCodeSigning() error { return nil }
