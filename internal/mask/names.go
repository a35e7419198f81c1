package mask

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// suspicion is how much a name looks like that of a credential.
type suspicion int

const (
	harmless suspicion = iota
	// hinted names, such as STRIPE_KEY, have a word of credentials somewhere. Most hold none.
	hinted
	// ambiguous names, such as "secret" and "secretKey", more often hold the name of a Secret or of its key.
	ambiguous
	credential
)

// credentialEndings are matched against a name in lower case and without separators.
var credentialEndings = []string{
	"password", "passwords", "passwd", "passphrase", "passwordhash", "token", "authorization", "connectionstring",
	"apikey", "apikeys", "accesskey", "accountkey", "privatekey", "encryptionkey", "signingkey", "licensekey",
	"masterkey", "secretkeybase", "clientkeydata", "dockerconfigjson",
	"clientsecret", "consumersecret", "cookiesecret", "sessionsecret", "sharedsecret", "signingsecret",
	"jwtsecret", "hmacsecret", "apisecret", "appsecret", "requirepass", "masterauth",
}

var ambiguousEndings = []string{"secret", "secretkey", "credential", "credentials"}

// nginxPasses pass a request on.
var nginxPasses = []string{"proxypass", "cgipass", "uwsgipass", "grpcpass", "memcachedpass"}

var signatureWords = []string{"sig", "signature", "hmac", "jwt"}

// referenceWords mark a name as one that points at a credential, or as a switch.
var referenceWords = []string{"existing", "pullsecret", "tlssecret", "certsecret", "automount", "--no-", "--ask-", "--use-"}

// judgedNames remembers the latest name of each hash, as every object has the same few.
var (
	judgedNames [1024]atomic.Pointer[judgedName]
	nameSeed    = maphash.MakeSeed()
)

type judgedName struct {
	name  string
	level suspicion
}

// suspect judges a name by its end: "dbPassword" is a credential, and "passwordFile" is not.
func suspect(name string) suspicion {
	slot := &judgedNames[maphash.String(nameSeed, name)%uint64(len(judgedNames))]
	judged := slot.Load()
	if judged == nil || judged.name != name {
		judged = &judgedName{strings.Clone(name), suspectAnew(name)}
		slot.Store(judged)
	}
	return judged.level
}

func suspectAnew(name string) suspicion {
	name = strings.TrimRight(name, digits+"_-[]")
	level := suspectEnding(name)
	if level == harmless {
		return suspectWords(name)
	}
	lower := strings.ReplaceAll(strings.ToLower(name), "_", "")
	if slices.ContainsFunc(referenceWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return ambiguous
	}
	if isVariableName := strings.ToUpper(name) == name; isVariableName {
		return credential
	}
	return level
}

func suspectEnding(name string) suspicion {
	for _, ending := range credentialEndings {
		if endsWith(name, ending) {
			return credential
		}
	}
	isPass := lastWordIs(name, "pass") && !slices.ContainsFunc(nginxPasses, func(ending string) bool { return endsWith(name, ending) })
	if isPass || lastWordIs(name, "pwd") && name != "PWD" {
		return credential
	}
	for _, ending := range ambiguousEndings {
		if endsWith(name, ending) {
			return ambiguous
		}
	}
	return harmless
}

// endsWith ignores case and separators in name. It runs on every key of every object, so it allocates nothing.
func endsWith(name, ending string) bool {
	i, j := len(name)-1, len(ending)-1
	for ; i >= 0 && j >= 0; i-- {
		switch c := name[i]; {
		case c|0x20 == ending[j]:
			j--
		case c != '_' && c != '-' && c != '.':
			return false
		}
	}
	return j < 0
}

// lastWordIs tells "DB_PASS" and "dbPass" from "bypass".
func lastWordIs(name, word string) bool {
	start := len(name) - len(word)
	if start < 0 || !strings.EqualFold(name[start:], word) {
		return false
	}
	if start == 0 {
		return true
	}
	startsCamelWord := name[start] < 'a' && name[start-1] >= 'a'
	return !isLetter(name[start-1]) || startsCamelWord
}

// isSecret says whether value, under a name of that suspicion, is to be masked.
func isSecret(level suspicion, value string) bool {
	if level == harmless {
		return false
	}
	alreadyHidden := value == removed || isMask(value)
	if alreadyHidden || isSwitch(value) || isReference(value) {
		return false
	}
	if level == hinted {
		return looksGenerated(value)
	}
	return level == credential || !isObjectName(value)
}

func isSwitch(value string) bool {
	switch strings.ToLower(value) {
	case "", "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "~", "0", "1", "enabled", "disabled",
		"required", "optional":
		return true
	}
	return isSQLPlaceholder(value)
}

// isSQLPlaceholder takes what follows "password =" in a statement, which goes on after it.
func isSQLPlaceholder(value string) bool {
	word := value[:indexAnyFrom(value, 0, " ,;)")]
	isNumbered := len(word) == 2 && word[0] == '$' && consistsOf(word[1:], digits)
	isUnnumbered := word == "?" || word == "%s"
	return isNumbered || isUnnumbered || strings.EqualFold(word, "null")
}

// referenceForms are how variables, templates and secret stores are named in place of a value.
var referenceForms = []struct{ start, end string }{
	{"$(", ")"}, {"${", "}"}, {"{{", "}}"}, {"$__", "}"}, {"<path:", ">"}, {"vault:", ""}, {"ref+", ""},
}

func isReference(value string) bool {
	value = strings.TrimPrefix(value, "Bearer ")
	for _, form := range referenceForms {
		if strings.HasPrefix(value, form.start) && strings.HasSuffix(value, form.end) {
			return true
		}
	}
	if variable, ok := strings.CutPrefix(value, "$"); ok && variable != "" && isLetter(variable[0]) {
		// Argo CD's settings name a Secret's key as "$oidc.clientSecret".
		return consistsOf(variable, upperCase+digits+"_") ||
			strings.ContainsAny(variable, ".:") && consistsOf(variable, lowerCase+upperCase+digits+"_-.:")
	}
	isPath := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 && consistsOf(value, lowerCase+digits+"/_-.")
	return isPath
}

// isObjectName accepts what people call a Secret or a key, and few generated values.
func isObjectName(value string) bool {
	if !consistsOf(value, lowerCase+upperCase+digits+"_-./") {
		return false
	}
	if strings.ContainsAny(value, "_-.") {
		return countOf(value, digits) <= 3 || consistsOf(value, lowerCase+digits+"-./") && countOf(value, digits)*4 < len(value)
	}
	return countOf(value, digits) == 0 && countOf(value, upperCase) <= 3
}

func consistsOf(text, alphabet string) bool { return strings.Trim(text, alphabet) == "" }

func countOf(text, alphabet string) int {
	count := 0
	for i := range len(text) {
		if strings.IndexByte(alphabet, text[i]) >= 0 {
			count++
		}
	}
	return count
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
