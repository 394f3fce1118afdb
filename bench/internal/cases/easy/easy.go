// Package easy holds easyjson's generated code for the main cases. Its methods
// are on twin types: on the cases' own, every other library would call them.
package easy

import "github.com/mach/mach/bench/internal/cases"

//go:generate go tool easyjson -no_std_marshalers easy.go

//easyjson:json
type Twitter cases.Twitter

//easyjson:json
type Catalog cases.Catalog

//easyjson:json
type Canada cases.Canada

//easyjson:json
type GitHubEvents cases.GitHubEvents

//easyjson:json
type User cases.User

//easyjson:json
type Person cases.Person

//easyjson:json
type Result cases.Result

//easyjson:json
type Order cases.Order

//easyjson:json
type Batch cases.Batch

//easyjson:json
type Inventory cases.Inventory

//easyjson:json
type Profile cases.Profile

//easyjson:json
type Events cases.Events

//easyjson:json
type Configuration cases.Configuration

// Twin returns the pointer converted to its twin type, or nil if it has none.
func Twin(pointer any) any {
	switch p := pointer.(type) {
	case *cases.Twitter:
		return (*Twitter)(p)
	case *cases.Catalog:
		return (*Catalog)(p)
	case *cases.Canada:
		return (*Canada)(p)
	case *cases.GitHubEvents:
		return (*GitHubEvents)(p)
	case *cases.User:
		return (*User)(p)
	case *cases.Person:
		return (*Person)(p)
	case *cases.Result:
		return (*Result)(p)
	case *cases.Order:
		return (*Order)(p)
	case *cases.Batch:
		return (*Batch)(p)
	case *cases.Inventory:
		return (*Inventory)(p)
	case *cases.Profile:
		return (*Profile)(p)
	case *cases.Events:
		return (*Events)(p)
	case *cases.Configuration:
		return (*Configuration)(p)
	}
	return nil
}
