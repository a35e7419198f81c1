package check

import (
	"slices"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
)

func TestOneForEachWebhook(t *testing.T) {
	added := func(app result.ApplicationID, name, webhook string, severity result.Severity) result.Finding {
		return result.Finding{Application: app, Resource: &result.Resource{Kind: "Deployment", Name: name}, Cause: admissionCause + webhook, Severity: severity}
	}
	for name, test := range map[string]struct {
		findings []result.Finding
		want     []string
	}{
		"one object":         {[]result.Finding{added("shop", "a", "proxy", result.Medium)}, []string{"shop medium"}},
		"one Application":    {[]result.Finding{added("shop", "a", "proxy", result.Medium), added("shop", "b", "proxy", result.High)}, []string{"shop info", "shop high"}},
		"two Applications":   {[]result.Finding{added("shop", "a", "proxy", result.Medium), added("bank", "a", "proxy", result.High)}, []string{"shop info", "bank info", " high"}},
		"two webhooks":       {[]result.Finding{added("shop", "a", "proxy", result.Medium), added("bank", "a", "mesh", result.High)}, []string{"shop medium", "bank high"}},
		"privilege is apart": {[]result.Finding{added("shop", "a", "proxy", result.Medium), added("bank", "a", "proxy", result.Critical)}, []string{"shop medium", "bank critical"}},
	} {
		var got []string
		for _, finding := range OneForEachWebhook(test.findings) {
			got = append(got, string(finding.Application)+" "+string(finding.Severity))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
