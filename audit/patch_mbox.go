package audit

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	format "github.com/go-git/go-git/v5/plumbing/format/diff"
	linediff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/driftaudit/driftaudit/audit/internal/trace"
	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// Mbox writes the patch for git am.
func (p Patch) Mbox() []byte {
	message, encoding := p.Body+"---\n"+p.diff(), "8bit"
	// git am would strip the carriage returns of a plain message.
	if strings.Contains(message, "\r") {
		encoded := base64.StdEncoding.EncodeToString([]byte(message))
		message, encoding = string(bytes.Join(slices.Collect(slices.Chunk([]byte(encoded), 76)), []byte("\n")))+"\n", "base64"
	}
	return fmt.Appendf(nil, `From %s Mon Sep 17 00:00:00 2001
From: driftaudit <driftaudit@localhost>
Subject: [PATCH] %s
MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: %s

%s`, plumbing.ZeroHash, mime.QEncoding.Encode("UTF-8", p.Subject), encoding, message)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}

func (p Patch) diff() string {
	var text strings.Builder
	// A Builder takes every write.
	_ = format.NewUnifiedEncoder(&text, max(p.context, 1)).Encode(changedFiles(p.Files))
	return text.String()
}

// patchOf shows as many unchanged lines as is usual or, where one of them holds a secret, the one that git am needs.
func (p *patcher) patchOf(ctx context.Context, request gitsource.Request, files []trace.Rewritten) (Patch, error) {
	from := files[0].From
	patch := Patch{RepoURL: from.RepoURL, TargetRevision: from.TargetRevision, Commit: from.Revision}
	for _, file := range files {
		patch.Files = append(patch.Files, PatchedFile{file.Path, file.Before, file.After})
	}
	hidden, err := p.hiddenTexts(ctx, request)
	if err != nil {
		return Patch{}, err
	}
	showsSecret := func(line string) bool {
		line = line[min(1, len(line)):]
		return mask.Text(line) != line || slices.ContainsFunc(hidden, func(text string) bool { return strings.Contains(line, text) })
	}
	for patch.context = format.DefaultContextLines; patch.context > 0; patch.context-- {
		if !slices.ContainsFunc(strings.Split(patch.diff(), "\n"), showsSecret) {
			return patch, nil
		}
	}
	return Patch{}, errors.New("the patch would show a masked value, which stands on a line next to the change")
}

// hiddenTexts are the lines of an Application's values that masking takes out.
func (p *patcher) hiddenTexts(ctx context.Context, request gitsource.Request) ([]string, error) {
	// A shorter one would be found in lines that have nothing to do with it.
	const shortest = 6
	plain, err := p.git.Render(ctx, request)
	if err != nil {
		return nil, err
	}
	masked, err := p.render(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	shown := map[string]bool{}
	for _, manifest := range masked.Manifests {
		eachLine(manifest.Object.Content(), func(line string) { shown[line] = true })
	}
	var hidden []string
	for _, manifest := range plain.Manifests {
		// It was decoded to be masked.
		content, _ := kube.Decode(manifest.JSON)
		eachLine(content, func(line string) {
			if decoded, err := base64.StdEncoding.DecodeString(line); !shown[line] && err == nil {
				hidden = append(hidden, strings.Fields(string(decoded))...)
			}
			if !shown[line] {
				hidden = append(hidden, line)
			}
		})
	}
	return slices.DeleteFunc(hidden, func(text string) bool { return len(text) < shortest }), nil
}

func eachLine(node any, visit func(string)) {
	for _, child := range kube.Map(node) {
		eachLine(child, visit)
	}
	for _, child := range kube.List(node) {
		eachLine(child, visit)
	}
	for line := range strings.Lines(kube.String(node)) {
		visit(strings.TrimSpace(line))
	}
}

// These give go-git's encoder a patch that is in no repository.
type (
	changedFiles []PatchedFile
	changedFile  PatchedFile
	blob         struct {
		path    string
		content []byte
	}
	chunk struct {
		text      string
		operation format.Operation
	}
)

func (changedFiles) Message() string { return "" }

func (c changedFiles) FilePatches() []format.FilePatch {
	patches := make([]format.FilePatch, len(c))
	for i, file := range c {
		patches[i] = changedFile(file)
	}
	return patches
}

func (changedFile) IsBinary() bool { return false }

func (f changedFile) Files() (from, to format.File) {
	return blob{f.Path, f.Before}, blob{f.Path, f.After}
}

func (f changedFile) Chunks() []format.Chunk {
	var chunks []format.Chunk
	for _, part := range linediff.Do(string(f.Before), string(f.After)) {
		chunks = append(chunks, chunk{part.Text, operations[part.Type]})
	}
	return chunks
}

func (b blob) Hash() plumbing.Hash { return plumbing.ComputeHash(plumbing.BlobObject, b.content) }

func (blob) Mode() filemode.FileMode { return filemode.Regular }

func (b blob) Path() string { return b.path }

func (c chunk) Content() string { return c.text }

func (c chunk) Type() format.Operation { return c.operation }

var operations = map[diffmatchpatch.Operation]format.Operation{
	diffmatchpatch.DiffEqual: format.Equal, diffmatchpatch.DiffInsert: format.Add, diffmatchpatch.DiffDelete: format.Delete,
}
