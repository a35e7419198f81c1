package pullrequest

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
)

const (
	authorName  = "driftaudit"
	authorEmail = "driftaudit@noreply.invalid"
	trailer     = "Driftaudit-Change: "
)

// commit is a Change in Git's terms.
type commit struct {
	hash plumbing.Hash
	// objects are those that the server lacks.
	objects []plumbing.Hash
	// digest covers the target branch and each file before and after. While it stays, another push would only cost the
	// request its approvals.
	digest string
}

// builder writes the objects of one commit.
type builder struct {
	store   *memory.Storage
	written []plumbing.Hash
	digest  hash.Hash
}

func newCommit(store *memory.Storage, change Change, branch string) (commit, error) {
	base, err := object.GetCommit(store, plumbing.NewHash(change.Base))
	if err != nil {
		return commit{}, err
	}
	b, root := &builder{store: store, digest: sha256.New()}, base.TreeHash
	for _, path := range slices.Sorted(maps.Keys(change.Files)) {
		fmt.Fprintf(b.digest, "%q %q\n", branch, path)
		if root, err = b.put(root, strings.Split(path, "/"), change.Files[path]); err != nil {
			return commit{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	made, author := commit{digest: fmt.Sprintf("%.16x", b.digest.Sum(nil))}, object.Signature{Name: authorName, Email: authorEmail, When: time.Now()}
	made.hash, err = b.write((&object.Commit{
		Author: author, Committer: author, TreeHash: root, ParentHashes: []plumbing.Hash{base.Hash},
		Message: messageOf(change) + "\n\n" + trailer + made.digest + "\n",
	}).Encode)
	made.objects = b.written
	return made, err
}

// put gives a tree with one file set. The zero hash is an empty tree.
func (b *builder) put(root plumbing.Hash, path []string, content []byte) (_ plumbing.Hash, err error) {
	name, tree := path[0], &object.Tree{}
	if slices.Contains([]string{"", ".", "..", ".git"}, strings.ToLower(name)) {
		return root, fmt.Errorf("%q cannot be part of a path in Git", name)
	}
	if !root.IsZero() {
		if tree, err = object.GetTree(b.store, root); err != nil {
			return root, err
		}
	}
	entries, modes := slices.Clone(tree.Entries), []filemode.FileMode{filemode.Dir}
	if len(path) == 1 {
		modes = []filemode.FileMode{filemode.Regular, filemode.Executable}
	}
	at := slices.IndexFunc(entries, func(entry object.TreeEntry) bool { return entry.Name == name })
	if at < 0 {
		at, entries = len(entries), append(entries, object.TreeEntry{Name: name, Mode: modes[0]})
	}
	switch entry := &entries[at]; {
	case !slices.Contains(modes, entry.Mode):
		return root, fmt.Errorf("%s is a link or a submodule, or not the file or folder that the patch takes it for", name)
	case len(path) > 1:
		entry.Hash, err = b.put(entry.Hash, path[1:], content)
	default:
		fmt.Fprintf(b.digest, "%s %q\n", entry.Hash, content)
		entry.Hash, err = b.write(func(blob plumbing.EncodedObject) error { return encodeBlob(blob, content) })
	}
	if err != nil {
		return root, err
	}
	sort.Sort(object.TreeEntrySorter(entries))
	return b.write((&object.Tree{Entries: entries}).Encode)
}

func encodeBlob(blob plumbing.EncodedObject, content []byte) error {
	blob.SetType(plumbing.BlobObject)
	writer, err := blob.Writer()
	if err == nil {
		_, err = writer.Write(content)
	}
	return err
}

func (b *builder) write(encode func(plumbing.EncodedObject) error) (plumbing.Hash, error) {
	encoded := b.store.NewEncodedObject()
	if err := encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	if !slices.Contains(b.written, encoded.Hash()) {
		b.written = append(b.written, encoded.Hash())
	}
	return b.store.SetEncodedObject(encoded)
}

var finalTrailer = regexp.MustCompile(`\n` + trailer + `([0-9a-f]+)\n$`)

// digestOfOurs reports whether a commit is ours, as we made it. Whoever amends or rebases one becomes its committer.
func digestOfOurs(store *memory.Storage, hash plumbing.Hash) (digest string, ours bool) {
	found, err := object.GetCommit(store, hash)
	if err != nil || found.Committer.Email != authorEmail {
		return "", false
	}
	if match := finalTrailer.FindStringSubmatch(found.Message); match != nil {
		return match[1], true
	}
	return "", false
}
