package templates

import "embed"

// Mail holds the two parts of the mail.
//
//go:embed mail.html mail.txt
var Mail embed.FS
