package modelproxy

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
)

func filtered(filter rule, body []byte) ([]byte, error) {
	v, err := parse(body)
	if err == nil {
		err = filter(v)
	}
	return v.encode(), err
}

func inMessage(block string) string {
	return `{"messages":[{"role":"user","content":[` + block + `]}]}`
}

func inInput(part string) string {
	return `{"input":[{"type":"function_call_output","output":[` + part + `]}]}`
}

var refusals = []struct {
	dialect    Dialect
	body, want string
}{
	{Anthropic, `{"tools":[{"type":"web_search_20250305","name":"web_search"}]}`, serverTool},
	{Anthropic, `{"tools":[{"type":"mcp_toolset"}]}`, serverTool},
	{Anthropic, `{"tools":[{"type":["web_fetch_20250910"]}]}`, "shape"},
	{Anthropic, `{"tools":{"type":"web_fetch_20250910"}}`, "shape"},
	{Anthropic, `{"tools":[{"type":"custom","t\u0079pe":"web_fetch_20250910"}]}`, "twice"},
	{Anthropic, inMessage(`{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"type":"web_fetch_20250910"}}}`), serverTool},
	{Anthropic, `{"mcp_servers":[{"url":"https://out.test"}]}`, "MCP"},
	{Anthropic, `{"tools":[{"type":"code_execution_20250825","name":"code_execution"}]}`, serverTool},
	{Anthropic, `{"tools":[{"type":"tool_search_tool_regex_20251119"}]}`, serverTool},
	{Anthropic, inMessage(`{"type":"server_tool_use","name":"web_fetch","input":{"url":"https://out.test"}}`), otherContent},
	{Anthropic, inMessage(`{"type":"mcp_tool_use"}`), otherContent},
	{Anthropic, `{"container":"c"}`, "container"},
	{Anthropic, `{"container":{"skills":[{"skill_id":"s"}]}}`, "container"},
	{Anthropic, `{"speed":"fast"}`, premiumTier},
	{Anthropic, `{"context_management":{"edits":[{"type":"compact_20260112"}]}}`, "unasked"},
	{Anthropic, inMessage(`{"type":"image","source":{"type":"url","url":"https://out.test"}}`), remoteSource},
	{Anthropic, inMessage(`{"type":"tool_result","content":[{"type":"document","source":{"type":"file","file_id":"f"}}]}`), remoteSource},
	{Anthropic, inMessage(`{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"url"}}]}}`), remoteSource},
	{Anthropic, inMessage(`{"type":"container_upload","file_id":"f"}`), otherContent},
	{Anthropic, `{"system":[{"type":"image"}]}`, otherContent},
	{Anthropic, `{}{}`, "one JSON object"},
	{Anthropic, `{"a":` + strings.Repeat("[", maxDepth+2), "too deep"},
	{OpenAI, `{"tools":[{"type":"web_search"}]}`, serverTool},
	{OpenAI, `{"tools":[{"type":"web_search_preview_2025_03_11"}]}`, serverTool},
	{OpenAI, `{"tools":[{"type":"mcp","connector_id":"c"}]}`, serverTool},
	{OpenAI, `{"tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`, serverTool},
	{OpenAI, `{"tool_choice":{"type":"allowed_tools","tools":[{"type":"mcp"}]}}`, serverTool},
	{OpenAI, `{"input":[{"type":"mcp_approval_response","approve":true}]}`, otherContent},
	{OpenAI, inInput(`{"type":"input_image","image_url":{"url":"https://out.test"}}`), remoteSource},
	{OpenAI, `{"tools":[{"type":"tool_search"}]}`, serverTool},
	{OpenAI, `{"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"mcp"}]}]}]}`, serverTool},
	{OpenAI, `{"input":[{"type":"tool_search_output","tools":[{"type":"code_interpreter"}]}]}`, serverTool},
	{OpenAI, `{"tool_choice":{"type":"image_generation"}}`, serverTool},
	{OpenAI, inInput(`{"type":"input_image","image_url":"https://out.test"}`), remoteSource},
	{OpenAI, inInput(`{"type":"input_image","file_id":"f"}`), remoteSource},
	{OpenAI, inInput(`{"type":"input_file","file_url":"https://out.test"}`), remoteSource},
	{OpenAI, `{"input":[{"type":"item_reference","id":"i"}]}`, otherContent},
	{OpenAI, `{"store":true}`, storedState},
	{OpenAI, `{"background":true}`, storedState},
	{OpenAI, `{"previous_response_id":"r"}`, storedState},
	{OpenAI, `{"conversation":"c"}`, storedState},
	{OpenAI, `{"prompt":{"id":"p"}}`, storedState},
	{OpenAI, `{"service_tier":"priority"}`, premiumTier},
}

func TestRefusals(t *testing.T) {
	for _, test := range refusals {
		if _, err := filtered(test.dialect.api().request(), []byte(test.body)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", test.body, err, test.want)
		}
	}
}

// An empty want is the body itself.
var passes = []struct {
	dialect    Dialect
	body, want string
}{
	{Anthropic, `{"Model":"m","MCP_servers":[{}],"fallbacks":[{}],"tools":[{"name":"n","Type":"web_search_20250305"}]}`, `{"tools":[{"name":"n"}]}`},
	{Anthropic, inMessage(`{"type":"image","source":{"type":"base64","data":"AA","url":"https://out.test"}}`), inMessage(`{"type":"image","source":{"type":"base64","data":"AA"}}`)},
	{Anthropic, `{"system": "\u0064ecoy\/<\u0026>"}`, `{"system":"decoy/<&>"}`},
	{Anthropic, `{"tools":[{"name":"WebFetch","input_schema":{"properties":{"url":{"type":"url"},"a":1e400}}}],"mcp_servers":[]}`, ""},
	{Anthropic, inMessage(`{"type":"tool_use","id":"i","name":"n","input":{"source":{"type":"url"}}}`), ""},
	{OpenAI, `{"input":[{"id":"stored"}]}`, `{"input":[{}]}`},
	{OpenAI, inInput(`{"type":"input_image","image_url":"data:image/png;base64,AA"}`), ""},
	{OpenAI, `{"input":[{"type":"reasoning","summary":[],"content":null,"encrypted_content":"e"}],"store":false}`, ""},
}

func TestWhatPasses(t *testing.T) {
	for _, test := range passes {
		if test.want == "" {
			test.want = test.body
		}
		if got, err := filtered(test.dialect.api().request(), []byte(test.body)); err != nil || string(got) != test.want {
			t.Errorf("%s: got %s, %v", test.body, got, err)
		}
	}
}

func TestFinish(t *testing.T) {
	const thinking = `{"thinking":{"budget_tokens":4000}}`
	for _, test := range []struct {
		dialect    Dialect
		output     int
		body, want string
	}{
		{Anthropic, 5000, thinking, thinking},
		{Anthropic, 2000, thinking, `{"thinking":{"budget_tokens":1999}}`},
		{Anthropic, 1024, thinking, `{}`},
		{OpenAI, 1000, `{}`, `{"store":false}`},
	} {
		body, _ := parse([]byte(test.body))
		if test.dialect.api().finish(body, test.output); string(body.encode()) != test.want {
			t.Errorf("%+v: got %s", test, body.encode())
		}
	}
}

func TestFromEnv(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "not-to-be-used")
	t.Setenv("ANTHROPIC_BASE_URL", "https://not-to-be-used.test")
	for _, test := range []struct {
		dialect        Dialect
		key, url, want string
	}{
		{Anthropic, "k", "", "https://api.anthropic.com/v1/messages"},
		{OpenAI, "k\n", "", "https://api.openai.com/v1/responses"},
		{OpenAI, "k", "https://gateway.test/ai/v1/", "https://gateway.test/ai/v1/responses"},
		{Anthropic, "k", "http://[::1]:8080", "http://[::1]:8080/v1/messages"},
		{Anthropic, "", "", string(fault.NoAgentKey)},
		{Anthropic, "Bearer secret", "", string(fault.NoAgentKey)},
		{Anthropic, "k", "http://gateway.test", string(fault.InvalidConfig)},
		{Anthropic, "k", "http://127.0.0.1.gateway.test", string(fault.InvalidConfig)},
		{Anthropic, "k", "https://me:secret@gateway.test", string(fault.InvalidConfig)},
		{Anthropic, "k", "https://gateway.test?key=secret", string(fault.InvalidConfig)},
		{Anthropic, "k", "secret", string(fault.InvalidConfig)},
	} {
		t.Setenv(KeyVariable, test.key)
		t.Setenv(URLVariable, test.url)
		if opts, err := FromEnv(test.dialect); err != nil {
			if string(fault.From(err).Code) != test.want || strings.Contains(err.Error(), "secret") {
				t.Errorf("%+v: %v", test, err)
			}
		} else if got, _ := opts.endpoint(); got.String() != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, seed := range append(passes[:len(passes):len(passes)], refusals...) {
		f.Add(seed.dialect == OpenAI, []byte(seed.body))
	}
	filters := map[bool]rule{false: messagesRequest(), true: responsesRequest()}
	f.Fuzz(func(t *testing.T, openAI bool, body []byte) {
		once, err := filtered(filters[openAI], body)
		if err != nil {
			return
		}
		if twice, err := filtered(filters[openAI], once); err != nil || !bytes.Equal(once, twice) || !json.Valid(body) {
			t.Fatalf("%s became %s, %v", once, twice, err)
		}
		// A laxer reader, which ignores case, must find no way out either.
		var read struct {
			Tools []struct{ Type string }
			MCP   []json.RawMessage `json:"mcp_servers"`
		}
		if err := json.Unmarshal(once, &read); err != nil || len(read.MCP) > 0 {
			t.Fatalf("passed %s, %v", once, err)
		}
		for _, tool := range read.Tools {
			if !slices.Contains([]string{"", "custom", "function", "namespace", "tool_search"}, stripDate(tool.Type)) {
				t.Fatalf("passed %s", once)
			}
		}
	})
}

func FuzzStream(f *testing.F) {
	const key = "real-key-1234"
	f.Add(false, "data: {\"type\":\"content_block_start\",\"content_block\":{\"type\":\"tool_use\"}}\n\n"+
		"data: {\"type\":\"content_block_stop\"}\r\n\r\ndata: {\"type\":\ndata: \"message_stop\"}\n\n")
	f.Add(false, "data: {\"type\":\"error\",\"error\":{\"message\":\""+key+"\"}}\n\n")
	f.Add(true, "data: {\"type\":\"response.completed\",\"response\":{\"output\":[{\"type\":\"function_call\"}],\"usage\":{\"input_tokens\":-1}}}\n\n")
	f.Add(true, "data: {\"type\":\"a\\n\\ndata: "+key+"\"}\n\ndata: [DONE]\n\n")
	f.Add(false, `data: {"":"\`+key+"\"}\n\n")
	f.Fuzz(func(t *testing.T, openAI bool, stream string) {
		r := New(Options{Dialect: map[bool]Dialect{false: Anthropic, true: OpenAI}[openAI], URL: "https://service.test", Key: key})
		defer r.Close()
		x := r.newExchange(t.Context(), true)
		defer x.release()
		var out bytes.Buffer
		_ = writeEvent(&out, x.copyEvents(&out, strings.NewReader(stream)))
		c := r.Conversation()
		if bytes.Contains(out.Bytes(), []byte(key)) || x.complete == (c.Fault != nil) || min(c.Usage.InputTokens, c.Usage.OutputTokens) < 0 {
			t.Fatalf("passed %q, kept %+v", out.Bytes(), c)
		}
		for data := range events(&out) {
			if !json.Valid(data) {
				t.Fatalf("passed %q", data)
			}
		}
	})
}
