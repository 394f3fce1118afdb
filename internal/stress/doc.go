// Package stress has the tests and measurements that treat every format alike: under a
// busy collector, beside unreadable pages, at huge sizes and on several cores. It has
// no code of its own. docs/testing.md says how to run it.
package stress
