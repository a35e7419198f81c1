package snapshot

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/mask"
)

const secretTypeLabel = kube.ArgoCDPrefix + "secret-type"

// argoSecret is one of Argo CD's repository or cluster Secrets, decoded.
type argoSecret struct {
	key           kube.Key
	secretType    string
	skipReconcile bool
	data          map[string]string
}

// intake masks objects, and first sets aside what rendering and connecting need unmasked. It is for one goroutine.
type intake struct {
	masker       *mask.Masker
	applications map[kube.Key]*kube.Object
	secrets      map[kube.Key]argoSecret
}

func newIntake(masker *mask.Masker) *intake {
	return &intake{masker: masker, applications: map[kube.Key]*kube.Object{}, secrets: map[kube.Key]argoSecret{}}
}

func (in *intake) take(content kube.Content) (*kube.Object, error) {
	key, _ := kube.KeyOf(content)
	if key.GroupKind() == secretKind && kube.String(content, "metadata", "labels", secretTypeLabel) != "" {
		in.setAside(key, content)
	}
	if key.GroupKind() != applicationKind {
		return compact(in.masker, content)
	}
	unmasked, err := kube.NewObject(content)
	delete(in.applications, key)
	if err != nil || !in.masker.Object(content) {
		return unmasked, err
	}
	in.applications[key] = unmasked
	return kube.NewObject(content)
}

func compact(masker *mask.Masker, content kube.Content) (*kube.Object, error) {
	masker.Object(content)
	return kube.NewObject(content)
}

func (in *intake) setAside(key kube.Key, content kube.Content) {
	secret := argoSecret{
		key:           key,
		secretType:    kube.String(content, "metadata", "labels", secretTypeLabel),
		skipReconcile: strings.EqualFold(kube.String(content, "metadata", "annotations", kube.ArgoCDPrefix+"skip-reconcile"), "true"),
		data:          map[string]string{},
	}
	for name := range kube.Map(content, "data") {
		decoded, err := base64.StdEncoding.DecodeString(kube.String(content, "data", name))
		if err != nil {
			return // It was masked or redacted before it came here.
		}
		secret.data[name] = string(decoded)
	}
	for name := range kube.Map(content, "stringData") {
		secret.data[name] = kube.String(content, "stringData", name)
	}
	in.secrets[key] = secret
}

// secretsOf gives the Secrets of one installation that have one of the types, sorted by name.
func (in *intake) secretsOf(namespace string, types ...string) []argoSecret {
	var secrets []argoSecret
	for _, key := range slices.SortedFunc(maps.Keys(in.secrets), kube.Key.Compare) {
		if secret := in.secrets[key]; key.Namespace == namespace && slices.Contains(types, secret.secretType) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

func (in *intake) private(namespace string) *Private {
	private := &Private{Applications: in.applications}
	for _, secret := range in.secretsOf(namespace, "repository", "repo-creds") {
		private.Repositories = append(private.Repositories, RepositorySecret{Template: secret.secretType == "repo-creds", Data: secret.data})
	}
	return private
}

// checkIdentity refuses what is not an object of a cluster.
func checkIdentity(content kube.Content) error {
	key, version := kube.KeyOf(content)
	switch {
	case key.Kind == "Status" && key.Group == "":
		return errors.New("this is an error from the API server, not objects: " + mask.Text(kube.String(content, "message")))
	case key.Kind == "" || version == "":
		return errors.New("an object needs an apiVersion and a kind: is this kubectl's output, and is it complete?")
	case key.Name == "":
		return errors.New("this " + key.Kind + " has no metadata.name: is the file complete?")
	}
	return nil
}
