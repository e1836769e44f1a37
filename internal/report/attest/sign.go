package attest

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/parse/redact"
	"github.com/skilltest/skilltest/skill"
)

// Sign returns the attestation, on one line, that the report in doc is about
// the skill as it is now. The same inputs give the same bytes.
func Sign(ctx context.Context, key PrivateKey, s *skill.Snapshot, doc []byte) ([]byte, Claim, error) {
	const again = "make the report again with --json, outside the skill's folder"
	claim, reported, err := claimOf(doc)
	if err != nil {
		return nil, claim, fault.Wrap(fault.BadInput, err, "give the report on one skill, as --json writes it")
	}
	if err := uncovered(s); err != nil {
		return nil, claim, fault.Wrap(fault.BadInput, err, "remove that part, or raise the limit that is named")
	}
	switch file := holding(s, key); {
	case file != "":
		return nil, claim, fault.New(fault.BadInput, "the private key is in the skill, as "+file+", and would be published with it", "move it out of the skill's folder")
	case coversOnlyHooks(doc):
		return nil, claim, fault.New(fault.BadInput, onlyHooks, again)
	case reported != s.Digest():
		return nil, claim, fault.New(fault.BadInput, fmt.Sprintf("the report is of other bytes: it has %.19s, and the skill is now %.19s", reported, s.Digest()), again)
	case claim.RulesVersion == "":
		return nil, claim, fault.New(fault.BadInput, "the report does not say which rules judged it", again)
	}
	payload, err := json.Marshal(statement{statementType, []subject{{redact.Text(s.Name()), skillDigest(s)}}, predicateType, claim})
	if err != nil {
		return nil, claim, err
	}
	envelope, err := seal(ctx, key, payloadType, payload)
	return envelope, claim, err
}

func seal(ctx context.Context, key PrivateKey, kind string, payload []byte) ([]byte, error) {
	signer, err := dsse.NewEnvelopeSigner(key)
	if err != nil {
		return nil, err
	}
	envelope, err := signer.SignPayload(ctx, kind, payload)
	if err != nil {
		return nil, err
	}
	line, err := json.Marshal(envelope)
	return append(line, '\n'), err
}

// holding returns the file of the skill that is this private key, or "".
func holding(s *skill.Snapshot, key PrivateKey) string {
	for _, f := range s.Files() {
		if other, err := ParsePrivateKey([]byte(f.Data)); err == nil && other.secret.Equal(key.secret) {
			return f.Path
		}
	}
	return ""
}
