package check

// Concerns reports whether the rule selects one of the resources that it met, or was meant to.
func (u *RuleUse) Concerns() bool { return u.Matches > 0 || u.meant != nil }
