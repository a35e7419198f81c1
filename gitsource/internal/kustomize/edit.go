package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
	"github.com/driftaudit/driftaudit/internal/argoversion"
)

// edit makes the changes that Argo CD makes with `kustomize edit`.
func (b *build) edit(k *types.Kustomization, dir string) error {
	k.NamePrefix = cmp.Or(b.edits.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(b.edits.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(b.edits.Namespace, k.Namespace)
	b.addComponents(k, dir)
	return cmp.Or(b.setImages(k), b.setReplicas(k), b.addLabels(k), b.addAnnotations(k), b.addPatches(k))
}

func (b *build) expand(text string) string { return b.job.Expand(b.host, text) }

func (b *build) setImages(k *types.Kustomization) error {
	if len(b.edits.Images) == 0 {
		return nil
	}
	inFile := map[string]types.Image{}
	for _, image := range slices.Backward(k.Images) {
		inFile[image.Name] = image
	}
	images := maps.Clone(inFile)
	for _, text := range b.edits.Images {
		image, err := parseImage(b.expand(text))
		if err != nil {
			return err
		}
		old := inFile[image.Name]
		image.NewName, image.NewTag, image.Digest = keep(image.NewName, old.NewName), keep(image.NewTag, old.NewTag), keep(image.Digest, old.Digest)
		images[image.Name] = image
	}
	k.Images = slices.SortedFunc(maps.Values(images), func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// keep reads an asterisk as "leave what the file has".
func keep(value, old string) string {
	if value == "*" {
		return old
	}
	return value
}

func parseImage(text string) (image types.Image, err error) {
	if name, replacement, renamed := strings.Cut(text, "="); renamed {
		image.Name = name
		image.NewName, image.NewTag, image.Digest = util.SplitImageName(replacement)
	} else if image.Name, image.NewTag, image.Digest = util.SplitImageName(text); image.Name == text {
		err = fmt.Errorf("the image override %q has no tag, digest or new name", text)
	}
	return image, err
}

func (b *build) setReplicas(k *types.Kustomization) error {
	for _, replica := range b.edits.Replicas {
		count, err := strconv.ParseInt(replica.Count.String(), 10, 64)
		if err != nil {
			return fmt.Errorf("the replica count of %s is not a number", replica.Name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: count})
	}
	return nil
}

func (b *build) addLabels(k *types.Kustomization) error {
	if len(b.edits.CommonLabels) == 0 {
		return nil
	}
	labels := &k.CommonLabels //nolint:staticcheck // It is the field that `kustomize edit add label` writes.
	switch {
	case b.edits.LabelWithoutSelector:
		index := slices.IndexFunc(k.Labels, func(label types.Label) bool {
			return !label.IncludeSelectors && label.IncludeTemplates == b.edits.LabelIncludeTemplates
		})
		if index < 0 {
			index = len(k.Labels)
			k.Labels = append(k.Labels, types.Label{IncludeTemplates: b.edits.LabelIncludeTemplates})
		}
		labels = &k.Labels[index].Pairs
	case b.edits.LabelIncludeTemplates:
		return errors.New("labelIncludeTemplates needs labelWithoutSelector")
	}
	if key := addPairs(labels, b.edits.CommonLabels, b.expand); key != "" && !b.edits.ForceCommonLabels {
		return fmt.Errorf("it already has the label %s; set forceCommonLabels to replace it", key)
	}
	return nil
}

func (b *build) addAnnotations(k *types.Kustomization) error {
	expand := strings.Clone
	if b.edits.CommonAnnotationsEnvsubst {
		expand = b.expand
	}
	if key := addPairs(&k.CommonAnnotations, b.edits.CommonAnnotations, expand); key != "" && !b.edits.ForceCommonAnnotations {
		return fmt.Errorf("it already has the annotation %s; set forceCommonAnnotations to replace it", key)
	}
	return nil
}

// addPairs gives a key that was there already, if any.
func addPairs(target *map[string]string, pairs map[string]string, expand func(string) string) (replaced string) {
	if *target == nil {
		*target = map[string]string{}
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if _, exists := (*target)[key]; exists {
			replaced = key
		}
		value := expand(pairs[key])
		if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
			value = value[1 : len(value)-1]
		}
		(*target)[key] = value
	}
	return replaced
}

func (b *build) addPatches(k *types.Kustomization) error {
	for i, raw := range b.edits.Patches {
		var patch types.Patch
		if err := json.Unmarshal(raw, &patch); err != nil {
			return fmt.Errorf("the Application's patch %d: %w", i+1, err)
		}
		k.Patches = append(k.Patches, patch)
	}
	return nil
}

func (b *build) addComponents(k *types.Kustomization, dir string) {
	for _, pattern := range b.edits.Components {
		if b.edits.IgnoreMissingComponents && !b.isComponent(path.Join(dir, pattern)) {
			continue
		}
		for _, component := range b.glob(dir, pattern) {
			if !slices.Contains(k.Components, component) {
				k.Components = append(k.Components, component)
			}
		}
	}
}

func (b *build) isComponent(folder string) bool {
	if !argoversion.ComponentsNeedKustomization.In(b.job.ArgoCD) {
		kind, _, _ := b.stat(folder)
		return kind != job.Absent
	}
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		kind, _, _ := b.stat(path.Join(folder, name))
		return kind == job.File
	})
}

// glob gives the pattern itself when it matches nothing, for Kustomize to fetch or to report.
func (b *build) glob(dir, pattern string) []string {
	files, inner, err := b.files(path.Join(dir, pattern))
	if err != nil || !strings.ContainsAny(pattern, "*[") {
		return []string{pattern}
	}
	matches, _ := fs.Glob(files.FS(), inner)
	if len(matches) == 0 {
		return []string{pattern}
	}
	for i, match := range matches {
		matches[i] = relative(dir, path.Join(ownMount, match))
	}
	return matches
}
