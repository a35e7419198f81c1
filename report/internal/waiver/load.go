package waiver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const fileVersion = "1"

var extensions = []string{".yaml", ".yml", ".json"}

// Load reads a waivers file, or all those in a folder. With no waivers, the list is empty and not nil.
func Load(path string) ([]result.Waiver, error) {
	files, err := filesAt(path)
	if err != nil {
		return nil, fmt.Errorf("read the waivers: %w", err)
	}
	all := []result.Waiver{}
	for _, file := range files {
		waivers, err := loadFile(file)
		if err != nil {
			return nil, err
		}
		all = append(all, waivers...)
	}
	return all, nil
}

// filesAt passes over hidden names, under which a mounted ConfigMap keeps a second copy of each file.
func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no file that ends in %s", path, strings.Join(extensions, ", "))
	}
	return files, err
}

func loadFile(path string) ([]result.Waiver, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the waivers: %w", err)
	}
	return read(path, bytes.NewReader(text))
}

// read takes YAML or JSON documents, each a waiver, a list of them, or a mapping with "version" and "waivers".
func read(name string, r io.Reader) ([]result.Waiver, error) {
	documents, err := textfile.Documents(name, r)
	if err != nil {
		return nil, err
	}
	waivers, err := parseDocuments(documents)
	if placed, ok := errors.AsType[*textfile.Error](err); ok {
		placed.File = name
	}
	return waivers, err
}

func parseDocuments(documents []*yaml.Node) ([]result.Waiver, error) {
	var waivers []result.Waiver
	for _, document := range documents {
		entries, err := entriesOf(document)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			w, err := parseWaiver(entry)
			if err != nil {
				return nil, err
			}
			waivers = append(waivers, w)
		}
	}
	return waivers, nil
}

func entriesOf(root *yaml.Node) ([]*yaml.Node, error) {
	list := root
	if root.Kind == yaml.MappingNode {
		if !hasKey(root, "waivers") && !hasKey(root, "version") && hasKey(root, "reason") {
			return []*yaml.Node{root}, nil
		}
		list = &yaml.Node{Tag: nullTag}
		if err := readMapping(root, readers{
			"version": readVersion,
			"waivers": func(node *yaml.Node) error { list = node; return nil },
		}); err != nil {
			return nil, err
		}
	}
	if list.Kind != yaml.SequenceNode && list.ShortTag() != nullTag {
		return nil, at(list, errors.New(`expected a list of waivers, each starting with "- "`))
	}
	return list.Content, nil
}

func readVersion(node *yaml.Node) error {
	if node.Value != fileVersion {
		return at(node, fmt.Errorf("this release reads waivers of version %s, not %q", fileVersion, node.Value))
	}
	return nil
}

func parseWaiver(entry *yaml.Node) (result.Waiver, error) {
	var w result.Waiver
	resource := readers{
		"group": selector(&w.Resource.Group), "kind": selector(&w.Resource.Kind),
		"namespace": selector(&w.Resource.Namespace), "name": selector(&w.Resource.Name),
	}
	err := readMapping(entry, readers{
		"id": selector(&w.ID), "check": selector(&w.Check), "application": selector(&w.Application), "cluster": selector(&w.Cluster),
		"resource": func(node *yaml.Node) error { return readMapping(node, resource) },
		"fields":   texts(&w.Fields),
		"severity": parsed(func(word string) error { return w.Severity.UnmarshalText([]byte(strings.ToLower(word))) }),
		"reason":   text(&w.Reason), "approver": text(&w.Approver), "ticket": text(&w.Ticket),
		"expires": parsed(func(date string) (err error) { w.Expires, err = parseExpiry(date); return err }),
	})
	if err != nil {
		return w, err
	}
	return w, at(entry, Validate(w))
}

// parseExpiry takes a date to mean all of that day, in UTC.
func parseExpiry(text string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day.AddDate(0, 0, 1).Add(-time.Second), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read %q as a date: write it as YYYY-MM-DD", text)
}
