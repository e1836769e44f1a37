package modelproxy

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
)

func responsesAPI() api {
	return api{
		vendor: "https://api.openai.com", base: "/v1", path: "/v1/responses", countPath: "/v1/responses/input_tokens",
		keyPrefix: "sk-proj-", limit: "max_output_tokens",
		request: responsesRequest, header: responsesHeader, results: responsesResults,
		// The service stores a response unless it is told not to.
		finish: func(body *value, _ int) { body.set("store", &value{text: "false"}) },
		offersTools: func(body *value) bool {
			return len(body.list("tools")) > 0 || slices.ContainsFunc(body.list("input"), func(item *value) bool { return len(item.list("tools")) > 0 })
		},
		event: responsesEvent, whole: responsesWhole,
		failure: func(body *value) *value {
			cause := pairs("code", text("invalid_prompt"), "message", body.get("error", "message"))
			return pairs("type", text("response.failed"), "response", pairs("status", text("failed"), "error", cause))
		},
	}
}

func responsesRequest() rule {
	function := fields{"name": word, "description": word, "parameters": inert, "strict": scalar, "defer_loading": scalar}
	custom := fields{"name": word, "description": word, "defer_loading": scalar, "format": fields{"type": word, "syntax": word, "definition": word}.check}
	byClient := only(serverTool, "client")
	tool := oneOf(serverTool, kinds{
		"function": function, "custom": custom,
		"namespace":   {"name": word, "description": word, "tools": listOf(oneOf(serverTool, kinds{"function": function, "custom": custom}))},
		"tool_search": {"execution": byClient, "description": word, "parameters": inert},
	})
	tools := listOf(func(v *value) error {
		if undated(v.str("type")) == "tool_search" && v.str("execution") != "client" {
			return errors.New(serverTool + " (tool_search)")
		}
		return tool(v)
	})
	fetched := never(remoteSource)
	content := wordOr(listOf(oneOf(otherContent, kinds{
		"input_text": {"text": word}, "output_text": {"text": word}, "summary_text": {"text": word}, "reasoning_text": {"text": word},
		"refusal":           {"refusal": word},
		"encrypted_content": {"encrypted_content": word},
		"input_image":       {"image_url": dataURL, "detail": word, "file_id": fetched},
		"input_file":        {"file_data": dataURL, "filename": word, "file_id": fetched, "file_url": fetched},
	})))
	// No item keeps its id, by which the service would look up a stored one.
	message := fields{"role": word, "content": content, "phase": word}
	output := fields{"call_id": word, "name": word, "output": content}
	item := oneOf(otherContent, kinds{
		"": message, "message": message, "function_call_output": output, "custom_tool_call_output": output,
		"function_call":      {"call_id": word, "name": word, "namespace": word, "arguments": word},
		"custom_tool_call":   {"call_id": word, "name": word, "namespace": word, "input": word},
		"tool_search_call":   {"call_id": word, "execution": byClient, "status": word, "arguments": inert},
		"tool_search_output": {"call_id": word, "execution": byClient, "status": word, "tools": tools},
		"additional_tools":   {"role": word, "tools": tools},
		"agent_message":      {"author": word, "recipient": word, "content": content},
		"reasoning":          {"summary": content, "content": content, "encrypted_content": word},
		"compaction":         {"encrypted_content": word},
	})
	return fields{
		"model": word, "max_output_tokens": scalar, "stream": scalar, "instructions": word,
		"temperature": scalar, "top_p": scalar, "parallel_tool_calls": scalar, "prompt_cache_key": word, "truncation": word,
		"input":       wordOr(listOf(item)),
		"tools":       tools,
		"tool_choice": wordOr(oneOf(serverTool, kinds{"function": {"name": word}, "custom": {"name": word}})),
		"reasoning":   fields{"effort": scalar, "summary": word, "context": word}.check,
		"text":        fields{"verbosity": word, "format": fields{"type": word, "name": word, "strict": scalar, "schema": inert}.check}.check,
		"include":     listOf(only(serverTool, "reasoning.encrypted_content")),

		"store":                only(storedState, "false"),
		"background":           only(storedState, "false"),
		"previous_response_id": never(storedState),
		"conversation":         never(storedState),
		"prompt":               never(storedState),
		"service_tier":         only(premiumTier, "auto", "default", "flex"),
	}.check
}

func dataURL(v *value) error {
	if !strings.HasPrefix(v.str(), "data:") {
		return errors.New(remoteSource)
	}
	return nil
}

func responsesHeader(from http.Header, key string) http.Header {
	header := http.Header{"Authorization": {"Bearer " + key}}
	// With this Codex says that its tools are listed in the input.
	if lite := "X-Openai-Internal-Codex-Responses-Lite"; from.Get(lite) == "true" {
		header.Set(lite, "true")
	}
	return header
}

func responsesResults(body *value) (results []Entry) {
	for _, item := range body.list("input") {
		if strings.HasSuffix(item.str("type"), "_output") {
			results = append(results, Entry{Role: ToolResult, Call: item.str("call_id"), Text: item.get("output").prose()})
		}
	}
	return results
}

func responsesEvent(r *reading, event *value) {
	switch event.str("type") {
	case "response.output_item.done":
		r.add(responsesEntry(event.get("item")))
	case "response.completed", "response.incomplete":
		// A service may list a call only here.
		for _, item := range event.list("response", "output") {
			if e := responsesEntry(item); e.Role == ToolCall && !r.calls[e.Call] {
				r.add(e)
			}
		}
		responsesUsage(r, event.get("response", "usage"))
		r.complete, r.truncated = true, event.str("type") == "response.incomplete"
	case "response.failed":
		r.failed = cmp.Or(event.get("response"), event)
	case "error":
		r.failed = event
	}
}

func responsesWhole(r *reading, response *value) {
	for _, item := range response.list("output") {
		r.add(responsesEntry(item))
	}
	responsesUsage(r, response.get("usage"))
	r.truncated = response.str("status") == "incomplete"
	r.complete = r.truncated || response.str("status") == "completed"
	if response.str("status") == "failed" {
		r.failed = response
	}
}

func responsesEntry(item *value) Entry {
	switch item.str("type") {
	case "message":
		return Entry{Role: Said, Text: item.get("content").prose()}
	case "function_call", "custom_tool_call":
		return Entry{Role: ToolCall, Call: item.str("call_id"), Tool: item.str("name"), Text: item.str("arguments") + item.str("input")}
	case "tool_search_call":
		return Entry{Role: ToolCall, Call: item.str("call_id"), Tool: "tool_search", Text: string(item.get("arguments").encode())}
	}
	return Entry{}
}

// responsesUsage takes the cached tokens out of the input, of which this dialect counts them a part.
func responsesUsage(r *reading, usage *value) {
	cached := usage.count("input_tokens_details", "cached_tokens")
	r.usage = Usage{InputTokens: max(0, usage.count("input_tokens")-cached), CachedTokens: cached, OutputTokens: usage.count("output_tokens")}
}
