package present

// Control lists the controls of one framework for which a report can be evidence.
type Control struct {
	Framework, Direct, Secondary string
}

// ControlsNote goes with Controls wherever they are shown.
const ControlsNote = "This report can support the controls below as evidence. The mapping is the project's own and " +
	"no auditor has checked it: whether a control is met is for your assessor to decide."

// Controls lists the controls that a report supports.
func Controls() []Control {
	return []Control{
		{
			Framework: "SOC 2",
			Direct:    "CC7.1 detection of changes and unknown components; CC8.1 change management",
			Secondary: "CC6.8 unauthorised configuration change; CC7.2; CC4.2; CC2.1 information quality",
		},
		{
			Framework: "ISO 27001:2022",
			Direct:    "A.8.9 configuration management; A.8.32 change management",
			Secondary: "A.8.16 monitoring; A.5.36 review against policy; A.5.9 inventory; A.5.33 records",
		},
		{
			Framework: "NIST 800-53 r5",
			Direct: "CM-2(2) current baseline; CM-3(f), CM-3(7) change review; CM-6(c) approved deviations; " +
				"CM-6(d), CM-6(1) verification",
			Secondary: "CM-6(2) response; CM-8(3); SI-7, SI-7(1); CA-7; AU-9(3), AU-11 for the archive",
		},
		{
			Framework: "PCI DSS 4",
			Direct:    "6.5.1 change procedure; 1.2.8 network controls (NetworkPolicy) match what is live",
			Secondary: "11.5.2 weekly change detection (it concerns critical files); 1.2.2, 1.2.7; 2.2.1, 2.2.6; " +
				"10.7.2 notice when the detector fails; 10.5.1 retention (it concerns audit logs)",
		},
	}
}

// Limits lists what a report cannot show.
func Limits() []string {
	return []string{
		"A writer is a field manager: a name that a client program chose for itself, not a person. " +
			"Naming a person needs the API server's audit log, which has the user who authenticated. Credentials can be shared.",
		"A writer's time belongs to its whole managedFields entry, not to one field, " +
			"and Kubernetes keeps at most ten Update entries on an object.",
		"Drift that was made and undone between two runs is invisible, but where an audit log covers the cluster and the time. " +
			"A log without bodies shows only deletions and what self-heal undid.",
		"A cluster that matches Git does not prove that the commit was approved.",
		"That a report was mailed does not prove that anyone reviewed it.",
		"The archive's hash chain cannot reveal that its newest runs were removed. " +
			"Compare it with the manifest's digest in the latest mail.",
		"Secret values are replaced by keyed hashes, because a plain hash of a short secret can be guessed. " +
			"The report shows that such a value differs, never what it is.",
	}
}
