package facts

// RewrittenByAdmission reports whether Argo CD applied Git's value, nobody has written since, and a webhook or a policy
// can have changed it on its way in.
func (d *Difference) RewrittenByAdmission() bool {
	r := d.Resource
	if d.IsWhole() || d.Writer != nil || len(r.Mutators) == 0 {
		return false
	}
	noWritersRecorded := len(r.Managers) == 0 && !d.Autoscaled()
	return (d.OwnedByArgoCD() || noWritersRecorded) && d.WasApplied()
}
