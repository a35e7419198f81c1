package argocd

// isOf reports whether a View, which may be nil, compared these very objects.
func (v *View) isOf(pair Pair) bool {
	return v != nil && v.target == pair.Target && v.live == pair.Live
}

// reuse takes over the simulations of an earlier View of the same objects, as far as they would come out the same.
// An Application that keeps its Object has the same options, and at most fewer rules.
func (v *View) reuse(earlier *View) {
	switch {
	case v.app.Object == earlier.app.Object && len(v.Rules) == len(earlier.Rules):
		v.withRules, v.withoutRules, v.synced = earlier.withRules, earlier.withoutRules, earlier.synced
	case v.Mode == ThreeWay && earlier.Mode == ThreeWay:
		// That diff reads nothing of the Application but its rules.
		if v.withoutRules = earlier.withoutRules; !v.rulesAct() {
			v.withRules = v.withoutRules
		}
	}
}
