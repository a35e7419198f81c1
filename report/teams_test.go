package report_test

import (
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestATeamSeesNothingOfTheOthers(t *testing.T) {
	names := []string{"ledger", "search", "billing", "vault", "legacy"}
	full := story(t)
	full.Warnings = append(full.Warnings, "Something about "+strings.Join(names, ", "))
	full.Gaps = append(full.Gaps, result.Gap{Cluster: "in-cluster", Namespace: "legacy", Reason: "forbidden"})
	before := string(encode(t, full, report.JSON))
	for _, ours := range names {
		text := string(encode(t, report.ForTeams(full, []string{"team-" + ours}), report.JSON))
		for _, name := range append(names, "edge.example.com") {
			equal(t, "the copy for "+ours+" names "+name, strings.Contains(text, name), name == ours)
		}
	}
	equal(t, "the full result", string(encode(t, full, report.JSON)), before)
}

func TestATeamKeepsAllThatIsItsOwn(t *testing.T) {
	full := story(t)
	ledger := report.ForTeams(full, []string{"team-ledger"})
	equal(t, "findings", ids(ledger.Findings), []string{"grown", "image", "secret", "tier-1"})
	equal(t, "history", find(t, ledger.Findings, "grown"), find(t, full.Findings, "grown"))
	equal(t, "verdict", report.Verdict(ledger), "1 worse (1 critical), 1 new medium, 1 new low, 1 reopened, 1/1 audited, 1 gap")
	equal(t, "last week", ledger.Trend[0].Tally, result.Tally{Open: result.Counts{High: 1}, Discovered: 1, Audited: 1})
	equal(t, "rules, and resources under the shared one", []int{len(ledger.IgnoreRules), ledger.IgnoreRules[0].Matches}, []int{1, 1})

	two := report.ForTeams(full, []string{"team-vault", "team-billing"})
	equal(t, "unverified", ids(two.Unverified), []string{"unseen"})
	equal(t, "gaps", len(two.Gaps), 3)
	equal(t, "its expired and its unused waiver", two.Waivers, []result.WaiverUse{full.Waivers[1], full.Waivers[3]})
	equal(t, "the installation's", ids(report.ForTeams(full, []string{""}).Findings), []string{"rule"})
}

func TestATeamsCopyResolvesNothingOfTheOthers(t *testing.T) {
	theirs := sample.Finding("theirs", "search", result.High)
	res := review(t, report.ForTeams(run(1, theirs), []string{"team-ledger"}), run(0, theirs))
	equal(t, "findings", standings(res), map[string]string{})
}

func TestATeamsCopyNamesNoOtherTeamsApplication(t *testing.T) {
	shared := sample.Finding("shared", "ledger", result.Medium, "metadata.annotations.argocd.argoproj.io/tracking-id")
	shared.Summary = `It is claimed by argocd/ledger and argocd/search. It has "search:apps/Deployment:ledger/ledger", the mark of argocd/search.`
	shared.Fields[0].Live = []byte(`"search:apps/Deployment:ledger/ledger"`)
	shared.Fix.Snippets = append(shared.Fix.Snippets, result.Snippet{Text: "argocd app sync argocd/search"})
	gone := shared
	gone.ID, gone.Resource = "gone", nil
	now := run(1, shared)
	now.Gaps = []result.Gap{{Application: "argocd/ledger", Kind: "Secret", Reason: "it is part of argocd/search"}}
	full := review(t, now, run(0, gone))
	before := string(encode(t, full, report.JSON))

	ours := report.ForTeams(full, []string{"team-ledger"})
	equal(t, "the copy names it", strings.Contains(string(encode(t, ours, report.JSON)), "search"), false)
	equal(t, "summary", ours.Findings[0].Summary,
		"It is claimed by argocd/ledger and another team's Application. It has another team's Application, the mark of another team's Application.")
	equal(t, "its own command", ours.Findings[0].Fix.Snippets, shared.Fix.Snippets[:1])
	equal(t, "for both teams", report.ForTeams(full, []string{"team-ledger", "team-search"}).Findings[0].Summary, shared.Summary)
	equal(t, "the full result", string(encode(t, full, report.JSON)), before)
}
