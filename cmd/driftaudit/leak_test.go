package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testgit"
	"github.com/driftaudit/driftaudit/internal/testsmtp"
)

// spellings gives a value as it is, and in base64 at each alignment.
func spellings(value string) []string {
	all := []string{value}
	for shift := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(strings.Repeat("x", shift) + value))
		all = append(all, encoded[(shift*8+5)/6:(shift+len(value))*8/6])
	}
	return all
}

// unpacked gives the content of a gzip or zip file, and anything else as it is.
func unpacked(t *testing.T, content []byte) string {
	t.Helper()
	var parts []io.Reader
	if unzipped, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		parts = append(parts, unzipped)
	} else if workbook, err := zip.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
		for _, file := range workbook.File {
			part, err := file.Open()
			must(t, err)
			parts = append(parts, part)
		}
	}
	inside, err := io.ReadAll(io.MultiReader(parts...))
	must(t, err)
	return string(content) + string(inside)
}

func (w *workspace) holdsNone(secrets []string, paths ...string) {
	w.t.Helper()
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(w.t, err)
		text := path + unpacked(w.t, content)
		for _, secret := range secrets {
			for _, spelling := range spellings(secret) {
				if at := strings.Index(text, spelling); at >= 0 {
					w.t.Errorf("%s holds a secret: %q", path, text[max(at-120, 0):min(at+60, len(text))])
				}
			}
		}
	}
}

// plantSecrets puts a marked value wherever an installation keeps or echoes one.
func (s *shop) plantSecrets() {
	s.t.Helper()
	plain, chart, broken := app{name: "plain"}, app{name: "chart", helm: marked + "-parameter"}, app{name: "broken"}
	s.deploy(plain, chart, broken, app{name: "refused"})
	s.edit(plain, "Secret", addSecretKey)
	s.edit(chart, "Secret", `{stringData: {dsn: `+marked+`-changed-by-hand}}`)
	s.edit(plain, "Deployment", `{spec: {template: {spec: {containers: [{name: web, env: [
		{name: DB_PASSWORD, value: `+marked+`-variable}, {name: DB_URL, value: "postgres://web:`+marked+`-url@db/shop"}]}]}}}}`)
	s.apply(s.namespaceOf("plain"), `{apiVersion: v1, kind: Secret, metadata: {name: untracked}, stringData: {dsn: `+marked+`-untracked}}`)

	revision := s.repo.Commit("Break a Secret", testgit.Files{
		"broken/web.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {dsn: " + marked + "-in-bad-yaml",
	})
	s.editApplication("broken", fmt.Sprintf("{status: {sync: {revision: %q}}}", revision))
	source := fmt.Sprintf("source: {repoURL: %q}", strings.Replace(s.repo.URL, "://", "://someone:"+marked+"-wrong@", 1)+"/other")
	s.editApplication("refused", fmt.Sprintf("{spec: {%[1]s}, status: {sync: {comparedTo: {%[1]s}}}}", source))
	s.editApplication("chart", `{status: {sync: {status: OutOfSync}, operationState: {phase: Failed,
		message: 'error when applying patch: {"data":{"dsn":"`+marked+`-in-a-sync-error"}} to: Resource: "/v1, Resource=secrets"'}}}`)
}

func (s *shop) editApplication(name, patch string) {
	s.t.Helper()
	key := kube.Key{Group: "argoproj.io", Kind: "Application", Namespace: s.argocd, Name: name}
	must(s.t, s.cluster.Patch(s.t.Context(), key, "argocd-server", patch))
}

func TestNoSecretReachesAnyOutput(t *testing.T) {
	t.Parallel()
	s := newShop(t, "leak")
	s.plantSecrets()
	w, keys := s.workspace(readEverything), newWorkspace(t)
	keys.write("mask.key", marked+"-key-of-the-masks")
	inbox := w.mailTo(testsmtp.Options{}, fmt.Sprintf("repositories: [{url: %q, username: a, password: {env: TOKEN}}]\n", s.repo.URL+"-unused"))
	withPassword := strings.Replace(s.repo.URL, "://", "://me:"+marked+"-in-a-flag@", 1)
	w.env = append(w.env, "TOKEN="+marked+"-in-a-variable", "DRIFTAUDIT_CONFIG=config.yaml", "DRIFTAUDIT_LOG_LEVEL=debug",
		"DRIFTAUDIT_CACHE_DIR=cache", "DRIFTAUDIT_ARCHIVE=archive", "DRIFTAUDIT_MASK_KEY="+keys.path("mask.key"),
		"DRIFTAUDIT_PUSHGATEWAY="+withPassword, "DRIFTAUDIT_REPO_MAP=https://unused.invalid/="+withPassword)

	console := w.run(0, "run", "--format=sarif,junit,markdown,metrics")
	res := w.result("out")
	contains(t, fmt.Sprint(fieldsOf(res.Findings)), "plain"+keyFinding, "env[DB_PASSWORD]", "env[DB_URL]", "data.dsn")
	equal(t, "coverage", coverageOf(res), map[string]result.Coverage{
		"plain": result.Audited, "chart": result.Audited, "broken": result.Failed, "refused": result.Partial,
	})
	message := onlyMail(t, inbox)
	w.write("mail/body", message.Subject+message.Text+message.HTML)
	for name, attachment := range message.Attachments {
		w.write("mail/"+name, string(attachment))
	}
	console += w.run(0, "run", "--out=warm", "--log-format=json", "--shard=0/1", "--run-id=1", "--no-merge") +
		w.run(0, "render", s.argocd+"/chart") + w.run(1, "render", s.argocd+"/broken") + w.run(1, "render", s.argocd+"/refused") +
		w.run(0, "snapshot") + w.run(1, "doctor") + w.run(0, "replay", "archive", "--out=replayed") + w.run(0, "index", "archive")
	w.write("console.txt", console)

	// Git's own packs hold what was committed, compressed, so the search passes over them. Nothing else may.
	if len(w.files("cache")) == 0 || len(message.Attachments) == 0 {
		t.Error("there is no cache or no attachment to search")
	}
	w.holdsNone([]string{marked, testsmtp.Password}, w.files("")...)
}
