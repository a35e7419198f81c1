package facts

// Once answers a question about a whole resource the first time that it is asked. Checks ask it for each difference,
// and an object can have thousands.
func Once[T any](r *Resource, question string, answer func() T) T {
	if r.answers == nil {
		return answer()
	}
	known, _ := r.answers.Load(question)
	if value, isKnown := known.(T); isKnown {
		return value
	}
	value := answer()
	r.answers.Store(question, value)
	return value
}
