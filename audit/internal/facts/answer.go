package facts

// Answer is the reply to a question whose evidence may not have been fetched.
type Answer int

// The answers. Unknown is the zero value, so that missing evidence never reads as No.
const (
	Unknown Answer = iota
	No
	Yes
)

func answer(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}
