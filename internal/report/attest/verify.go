package attest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/parse/redact"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/skill"
)

// A Result says whether an attestation holds. Valid is no verdict: a true report
// of a harmful skill is valid.
type Result struct {
	Schema string `json:"schema"`
	Valid  bool   `json:"valid"`
	Reason string `json:"reason,omitempty"` // why it is not
	Skill  string `json:"skill"`
	Digest string `json:"digest"` // of the skill that was given
	KeyID  string `json:"keyId"`
	Claim  *Claim `json:"claim,omitempty"` // only if Valid
	// OnlyHooks says that the report that was signed is [report.Report.CoversOnlyHooks].
	OnlyHooks bool `json:"coversOnlyHooks,omitempty"`

	Report *report.Report `json:"-"` // the one that was signed; only if Valid
}

// Verify checks that key signed the attestation, and that it is about this skill
// and the report in doc. It returns an error only for a file that is no envelope.
func Verify(ctx context.Context, key PublicKey, attestation []byte, s *skill.Snapshot, doc []byte) (Result, error) {
	var envelope dsse.Envelope
	if err := json.Unmarshal(attestation, &envelope); err != nil || envelope.Payload == "" && envelope.PayloadType == "" {
		return Result{}, fault.New(fault.BadInput, "the attestation is not a DSSE envelope", "give the file that skilltest attest sign wrote")
	}
	r := Result{Schema: "skilltest.attest/v1", Skill: redact.Text(s.Name()), Digest: s.Digest(), KeyID: key.ID()}
	st, err := open(ctx, key, envelope)
	if err == nil {
		var signed report.Report
		if st.Predicate.Report == digestOf(doc) {
			_ = json.Unmarshal(doc, &signed) // describes reports the fault
		}
		r.OnlyHooks = signed.CoversOnlyHooks()
		if err = st.describes(s, doc); err != nil && st.Subject[0].Digest != skillDigest(s) {
			err = cmp.Or(coversLess(&signed, s), err)
		}
	}
	if err != nil {
		r.Reason = redact.Text(err.Error())
		return r, nil
	}
	r.Valid, r.Claim = true, &st.Predicate
	return r, json.Unmarshal(doc, &r.Report)
}

// open returns the statement in an envelope, and reads none of it before the
// signature has been checked.
func open(ctx context.Context, key PublicKey, envelope dsse.Envelope) (st statement, _ error) {
	verifier, err := dsse.NewEnvelopeVerifier(key)
	if err != nil {
		return st, err
	}
	named := false
	for i, signature := range envelope.Signatures {
		named = named || signature.KeyID == key.ID()
		envelope.Signatures[i].KeyID = "" // a hint that nobody signed, and that other tools spell otherwise
	}
	_, payload, err := verifier.VerifyAndDecode(ctx, &envelope)
	switch {
	case errors.Is(err, dsse.ErrNoSignature):
		return st, errors.New("the attestation has no signature")
	case err != nil && named:
		return st, errors.New("the attestation was changed after it was signed")
	case err != nil:
		return st, errors.New("the attestation was not signed by this key")
	case envelope.PayloadType != payloadType || json.Unmarshal(payload, &st) != nil || st.Type != statementType:
		return st, errors.New("what was signed is not an in-toto statement of version 1")
	case st.PredicateType != predicateType:
		return st, fmt.Errorf("the statement is of a kind that this release does not know: %.100q", st.PredicateType)
	case len(st.Subject) != 1:
		return st, errors.New("the statement is not about one skill")
	}
	return st, nil
}

// coversLess returns an error if a report is about only a part of the plugin s.
func coversLess(signed *report.Report, s *skill.Snapshot) error {
	switch {
	case s.Kind() != skill.KindPlugin:
	case signed.CoversOnlyHooks():
		return errors.New(onlyHooks + ", so it cannot vouch for the whole plugin; scan that again, and sign the new report")
	case signed.Kind == skill.KindSkill && signed.Plugin != "":
		return fmt.Errorf("the report covered only the skill %s, and this is a whole plugin; to check that skill, add --skill", signed.Skill)
	}
	return nil
}

func (st statement) describes(s *skill.Snapshot, doc []byte) error {
	if err := uncovered(s); err != nil {
		return err
	}
	if signed, now := st.Subject[0].Digest, skillDigest(s); signed != now {
		return fmt.Errorf("the skill is not the one that was signed: that was sha256:%.12s, and this is sha256:%.12s", signed.SHA256, now.SHA256)
	}
	if signed, now := st.Predicate.Report, digestOf(doc); signed != now {
		return fmt.Errorf("the report is not the one that was signed: that was sha256:%.12s, and this is sha256:%.12s", signed.SHA256, now.SHA256)
	}
	// Any program can sign a statement, so it is not trusted to repeat its report.
	claim, reported, err := claimOf(doc)
	if err == nil && (reported != s.Digest() || !reflect.DeepEqual(claim, st.Predicate)) {
		err = errors.New("the statement contradicts the report that it names")
	}
	return err
}
