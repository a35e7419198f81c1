package result

// Review is what the last run and the waivers add to a Result.
type Review struct{}

// Lifecycle is what the last run and the waivers add to a Finding.
type Lifecycle struct{}
