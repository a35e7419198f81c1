package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
)

const bytesType = "bytes"

var quantityWords = []string{"resources", "limits", "requests", "cpu", "memory", "storage", "size"}

// spelling tells whether the two scalars at the end of the path are one value.
func spelling(at Path) Nature {
	step := at.Last()
	if isMap(step.Git) || isMap(step.Live) || isList(step.Git) || isList(step.Live) {
		return RealChange
	}
	git, live := fmt.Sprint(step.Git), fmt.Sprint(step.Live)
	var equal bool
	switch step.Schema.orUnknown().Type {
	case quantityType:
		equal = equalQuantities(git, live)
	case bytesType:
		equal = strings.Join(strings.Fields(git), "") == live
	case "meta.Duration":
		equal = equalDurations(git, live)
	case "":
		// Without a unit or a telling name, 1.10 and 1.1 are more likely versions than numbers.
		quantity := hasUnit(git) || hasUnit(live) ||
			slices.ContainsFunc(at, func(s Step) bool { return slices.Contains(quantityWords, s.Name) })
		equal = git == live || equalDurations(git, live) || (quantity && equalQuantities(git, live))
	}
	if equal {
		return Spelling
	}
	return RealChange
}

func hasUnit(text string) bool { return text != "" && unicode.IsLetter(rune(text[len(text)-1])) }

func startsAsNumber(text string) bool { return strings.IndexAny(text, "0123456789+-.") == 0 }

func equalQuantities(a, b string) bool {
	first, isQuantity := parseQuantity(a)
	second, isOneToo := parseQuantity(b)
	return isQuantity && isOneToo && first.Cmp(second) == 0
}

// parseQuantity rounds up to a thousandth, as the server does.
func parseQuantity(text string) (resource.Quantity, bool) {
	// The library takes a unit by itself, such as "M", for zero.
	if !startsAsNumber(text) {
		return resource.Quantity{}, false
	}
	// Parsing a huge exponent takes minutes, and no real quantity has one.
	if exponent := strings.IndexAny(text, "eE"); len(text) > 40 || (exponent >= 0 && len(text)-exponent > 4) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(text)
	amount.RoundUp(resource.Milli)
	return amount, err == nil
}

func equalDurations(a, b string) bool {
	first, err := time.ParseDuration(a)
	if err != nil {
		return false
	}
	second, err := time.ParseDuration(b)
	return err == nil && first == second
}
