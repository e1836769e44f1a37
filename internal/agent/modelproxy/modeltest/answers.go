package modeltest

import (
	"cmp"
	"fmt"
	"strings"
)

// An event is one of a stream. Its fields are JSON members, each after a comma.
type event struct{ name, fields string }

// halves splits text between two characters, so that a reader has to join deltas.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// messages returns the nth answer in the Messages dialect, whole and as a stream.
func messages(n int, q modelRequest, turn Turn) (whole string, events []event) {
	message := func(content, stop string, output int) string {
		return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[%s],"stop_reason":%s,"stop_sequence":null,`+
			`"usage":{"input_tokens":%d,"cache_creation_input_tokens":0,"cache_read_input_tokens":%d,"output_tokens":%d}}`,
			n, quote(q.Model), content, stop, InputTokens, CachedTokens, output)
	}
	events = []event{{"message_start", `,"message":` + message("", "null", 1)}, {"ping", ""}}

	var blocks []string
	add := func(empty, full, delta, text string) {
		index := fmt.Sprintf(`,"index":%d`, len(blocks))
		events = append(events, event{"content_block_start", index + `,"content_block":` + empty})
		for _, half := range halves(text) {
			events = append(events, event{"content_block_delta", fmt.Sprintf(`%s,"delta":{%s:%s}`, index, delta, quote(half))})
		}
		events = append(events, event{"content_block_stop", index})
		blocks = append(blocks, full)
	}
	if turn.Text != "" {
		const block = `{"type":"text","text":%s}`
		add(fmt.Sprintf(block, `""`), fmt.Sprintf(block, quote(turn.Text)), `"type":"text_delta","text"`, turn.Text)
	}
	stop := `"end_turn"`
	if turn.Tool != "" {
		block := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":`, n, quote(turn.Tool))
		input := cmp.Or(turn.Input, "{}")
		add(block+"{}}", block+input+"}", `"type":"input_json_delta","partial_json"`, input)
		stop = `"tool_use"`
	}
	return message(strings.Join(blocks, ","), stop, OutputTokens), append(events,
		event{"message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%s,"stop_sequence":null},"usage":{"output_tokens":%d}`, stop, OutputTokens)},
		event{"message_stop", ""})
}

// responses returns the nth answer in the Responses dialect, whole and as a stream.
func responses(n int, q modelRequest, turn Turn) (whole string, events []event) {
	response := func(status, output, usage string) string {
		return fmt.Sprintf(`{"id":"resp_%d","object":"response","created_at":1,"status":%q,"model":%s,"output":[%s],"usage":%s}`,
			n, status, quote(q.Model), output, usage)
	}
	begun := `,"response":` + response("in_progress", "", "null")
	events = []event{{"response.created", begun}, {"response.in_progress", begun}}

	var items []string
	add := func(id, empty, full, delta, text string) {
		index := fmt.Sprintf(`,"output_index":%d`, len(items))
		events = append(events, event{"response.output_item.added", fmt.Sprintf(`%s,"item":{"id":%q,"status":"in_progress",%s}`, index, id, empty)})
		for _, half := range halves(text) {
			events = append(events, event{delta, fmt.Sprintf(`%s,"item_id":%q,"content_index":0,"delta":%s`, index, id, quote(half))})
		}
		item := fmt.Sprintf(`{"id":%q,"status":"completed",%s}`, id, full)
		events = append(events, event{"response.output_item.done", index + `,"item":` + item})
		items = append(items, item)
	}
	if turn.Text != "" {
		const item = `"type":"message","role":"assistant","content":`
		add(fmt.Sprint("msg_", n), item+"[]", fmt.Sprintf(`%s[{"type":"output_text","text":%s,"annotations":[]}]`, item, quote(turn.Text)),
			"response.output_text.delta", turn.Text)
	}
	if turn.Tool != "" {
		id, kind, field, input := "fc_", "function_call", "arguments", cmp.Or(turn.Input, "{}")
		tool, namespace := find(q.tools(), turn.Tool)
		if tool.Type == "custom" {
			id, kind, field, input = "ctc_", "custom_tool_call", "input", turn.Input
		}
		item := fmt.Sprintf(`"type":%q,"call_id":"call_%d","name":%s,`, kind, n, quote(turn.Tool))
		if namespace != "" {
			item += fmt.Sprintf(`"namespace":%s,`, quote(namespace))
		}
		item += fmt.Sprintf("%q:", field)
		add(fmt.Sprint(id, n), item+`""`, item+string(quote(input)), "response."+kind+"_"+field+".delta", input)
	}
	whole = response("completed", strings.Join(items, ","), fmt.Sprintf(
		`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":0},"total_tokens":%d}`,
		InputTokens+CachedTokens, CachedTokens, OutputTokens, InputTokens+CachedTokens+OutputTokens))
	return whole, append(events, event{"response.completed", `,"response":` + whole})
}

func find(tools []part, name string) (tool part, namespace string) {
	for _, t := range tools {
		if inner, _ := find(t.Tools, name); inner.Name != "" {
			return inner, t.Name
		}
		if t.Name == name {
			return t, ""
		}
	}
	return part{}, ""
}
