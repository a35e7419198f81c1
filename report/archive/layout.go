package archive

import (
	"crypto/rand"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The names of a run's files that readers look for.
const (
	ReportJSON = "report.json"
	ReportHTML = "report.html"
	ReportXLSX = "report.xlsx"
	// Inputs holds the inputs of a run that had no shards. See also Part.File and Run.InputFiles.
	Inputs = inputsPrefix + inputsSuffix
)

const (
	runsDir      = "runs"
	chainDir     = "chain"
	receiptsDir  = "mail"
	retentionDir = "retention"
	partsDir     = "parts"

	manifestName = "manifest.json"
	inputsPrefix = "inputs"
	inputsSuffix = ".jsonl.gz"
	stampLayout  = "20060102T150405Z"
)

var (
	// plainName is safe as a path on every system, in a URL and in a shell.
	plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,199}$`)
	runFolder = regexp.MustCompile(`^runs/\d{8}T\d{6}Z-[a-z0-9]+$`)
)

// uniqueName sorts by time, and is no other writer's.
func uniqueName(t time.Time) string { return stamp(t) + "-" + randomSuffix() }

func randomSuffix() string { return strings.ToLower(rand.Text()[:8]) }

func stamp(t time.Time) string { return t.UTC().Format(stampLayout) }

// stampOf reads the time in a key that ends in a uniqueName.
func stampOf(key string) (time.Time, bool) {
	text, _, _ := strings.Cut(path.Base(key), "-")
	t, err := time.Parse(stampLayout, text)
	return t, err == nil
}

func chainKey(number int) string { return fmt.Sprintf("%s/%06d.json", chainDir, number) }

// chainNumber is the inverse of chainKey.
func chainNumber(key string) (int, bool) {
	number, err := strconv.ParseInt(strings.TrimSuffix(path.Base(key), ".json"), 10, 32)
	return int(number), err == nil && number > 0 && chainKey(int(number)) == key
}

// byFolder sorts the keys below runs/ into the names in each run's folder, and the keys that are in none.
func byFolder(keys []string) (names map[string][]string, strays []string) {
	names = map[string][]string{}
	for _, key := range keys {
		id, name, nested := strings.Cut(strings.TrimPrefix(key, runsDir+"/"), "/")
		if folder := runsDir + "/" + id; nested && runFolder.MatchString(folder) {
			names[folder] = append(names[folder], name)
		} else {
			strays = append(strays, key)
		}
	}
	return names, strays
}
