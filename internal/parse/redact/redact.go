// Package redact finds credentials in text, and masks them.
//
// A credential is known by its issuer's format, or by the name that it is
// given. Placeholders and the example keys of documentation are not credentials.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask stands in for a credential.
const Mask = "[redacted]"

// A Secret is a credential in some text.
type Secret struct {
	Kind       string // such as "a GitHub token"
	Start, End int    // of the part to mask, which leaves out the issuer's prefix
	Issued     bool   // known by its format, and not just by its context
}

// Find returns the credentials in s, in order and without overlap, in linear time.
func Find(s string) []Secret {
	found := slices.Concat(privateKeys(s), passwords(s), tokens(s))
	slices.SortStableFunc(found, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
	kept := found[:0]
	for _, secret := range found {
		if last := len(kept) - 1; last >= 0 && secret.Start < kept[last].End {
			kept[last].End = max(kept[last].End, secret.End)
		} else {
			kept = append(kept, secret)
		}
	}
	return kept
}

// Text returns s with each credential masked and its line numbers unchanged.
// Text that has none is returned without a copy. Mask before cutting, as half
// of a key is not recognised.
func Text(s string) string {
	secrets := Find(s)
	if len(secrets) == 0 {
		return s
	}
	var masked strings.Builder
	done := 0
	for _, secret := range secrets {
		masked.WriteString(s[done:secret.Start])
		masked.WriteString(Mask)
		masked.WriteString(strings.Repeat("\n", strings.Count(s[secret.Start:secret.End], "\n")))
		done = secret.End
	}
	masked.WriteString(s[done:])
	return masked.String()
}
