// Package frameworks shows how echo, Fiber, Connect and go-kit adopt mach. Each needs
// only a few lines, which stand at the top of its test file: copy them from there.
package frameworks
