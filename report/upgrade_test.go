package report_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
)

func withUpgrade(t *testing.T) *result.Result {
	t.Helper()
	const why = "Admission rewrites it."
	res := story(t)
	res.Upgrade = &result.Upgrade{From: "3.4.3", To: "3.6.7", Behaviours: []string{"Helm 4 renders."}, Unaffected: 3, Applications: []result.UpgradedApplication{
		{
			ID: "argocd/shop", ArgoCDSays: "OutOfSync", WillSay: "Synced", Why: []string{why}, Caveats: []string{},
			Effects: []result.UpgradeEffect{{
				Kind: result.EffectHidden, Resource: &result.Resource{Kind: "Pod", Namespace: "shop", Name: "web"}, Path: "spec.image",
				Before: json.RawMessage(`"mirror/web"`), After: json.RawMessage(`"web"`), Why: why,
			}},
		},
		{ID: "argocd/vault", ArgoCDSays: "Synced", WillSay: "Synced", Why: []string{}, Effects: []result.UpgradeEffect{}, Caveats: []string{"A plugin renders it."}},
	}}
	return res
}

func TestAnUpgradeIsInEachFormat(t *testing.T) {
	res := withUpgrade(t)
	equal(t, "JSON", stored(t, res).Upgrade, res.Upgrade)
	published := must(jsonschema.NewCompiler().Compile(schemaPath))(t)
	if err := published.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(encode(t, res, report.JSON))))(t)); err != nil {
		t.Error(err)
	}
	for format, text := range map[string]string{
		"HTML": string(encode(t, res, report.HTML)), "Markdown": string(encode(t, res, report.Markdown)), "terminal": summary(t, res, report.SummaryOptions{}),
	} {
		for _, want := range []string{"Of 5 Applications, 1 will get another verdict", "Drift that will become hidden", "Pod shop/web", "A plugin renders it"} {
			equal(t, format+" has "+want, strings.Contains(text, want), true)
		}
	}
	book := openWorkbook(t, res)
	equal(t, "a verdict", records(t, book, "Upgrade")[0]["Argo CD 3.6.7 will say"], "Synced")
	equal(t, "an effect", records(t, book, "Upgrade effects")[0]["Values"], "Live: \"mirror/web\"\nGit: \"web\"")
	equal(t, "a team's copy has it", report.ForTeams(res, []string{"team-ledger"}).Upgrade != nil, false)
}

func TestAnUpgradesTextStaysText(t *testing.T) {
	res := withUpgrade(t)
	prefixTexts(reflect.ValueOf(res.Upgrade))
	equal(t, "the page has a script", bytes.Contains(encode(t, res, report.HTML), []byte("<script>window.ran")), false)
	equal(t, "the terminal has an escape", strings.Contains(summary(t, res, report.SummaryOptions{}), "\x1b[31m"), false)
	equal(t, "a cell", records(t, openWorkbook(t, res), "Upgrade")[0]["Application"], shownText+"argocd/shop")
}
