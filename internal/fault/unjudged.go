package fault

// A Listing is a way for a source to name something that it does not hold.
type Listing string

// The listings.
const (
	Entry     Listing = "entry" // of a marketplace
	Submodule Listing = "submodule"
)

// An Unjudged says why something that a source lists was not judged.
type Unjudged struct {
	As  Listing
	Err *Error
}

func (u *Unjudged) Error() string { return u.Err.Error() }

func (u *Unjudged) Unwrap() error { return u.Err }
