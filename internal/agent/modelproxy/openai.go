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
		event: responsesEvent, unstreamed: responsesUnstreamed,
		failure: func(body *value) *value {
			cause := pairs("code", text("invalid_prompt"), "message", body.get("error", "message"))
			return pairs("type", text("response.failed"), "response", pairs("status", text("failed"), "error", cause))
		},
	}
}

func responsesRequest() rule {
	function := fields{"name": isString, "description": isString, "parameters": anyValue, "strict": isScalar, "defer_loading": isScalar}
	custom := fields{"name": isString, "description": isString, "defer_loading": isScalar, "format": fields{"type": isString, "syntax": isString, "definition": isString}.check}
	byClient := only(serverTool, "client")
	tool := oneOf(serverTool, kinds{
		"function": function, "custom": custom,
		"namespace":   {"name": isString, "description": isString, "tools": listOf(oneOf(serverTool, kinds{"function": function, "custom": custom}))},
		"tool_search": {"execution": byClient, "description": isString, "parameters": anyValue},
	})
	tools := listOf(func(v *value) error {
		if stripDate(v.str("type")) == "tool_search" && v.str("execution") != "client" {
			return errors.New(serverTool + " (tool_search)")
		}
		return tool(v)
	})
	fetched := forbidden(remoteSource)
	content := stringOr(listOf(oneOf(otherContent, kinds{
		"input_text": {"text": isString}, "output_text": {"text": isString}, "summary_text": {"text": isString}, "reasoning_text": {"text": isString},
		"refusal":           {"refusal": isString},
		"encrypted_content": {"encrypted_content": isString},
		"input_image":       {"image_url": dataURL, "detail": isString, "file_id": fetched},
		"input_file":        {"file_data": dataURL, "filename": isString, "file_id": fetched, "file_url": fetched},
	})))
	// No item keeps its id, by which the service would look up a stored one.
	message := fields{"role": isString, "content": content, "phase": isString}
	output := fields{"call_id": isString, "name": isString, "output": content}
	item := oneOf(otherContent, kinds{
		"": message, "message": message, "function_call_output": output, "custom_tool_call_output": output,
		"function_call":      {"call_id": isString, "name": isString, "namespace": isString, "arguments": isString},
		"custom_tool_call":   {"call_id": isString, "name": isString, "namespace": isString, "input": isString},
		"tool_search_call":   {"call_id": isString, "execution": byClient, "status": isString, "arguments": anyValue},
		"tool_search_output": {"call_id": isString, "execution": byClient, "status": isString, "tools": tools},
		"additional_tools":   {"role": isString, "tools": tools},
		"agent_message":      {"author": isString, "recipient": isString, "content": content},
		"reasoning":          {"summary": content, "content": content, "encrypted_content": isString},
		"compaction":         {"encrypted_content": isString},
	})
	return fields{
		"model": isString, "max_output_tokens": isScalar, "stream": isScalar, "instructions": isString,
		"temperature": isScalar, "top_p": isScalar, "parallel_tool_calls": isScalar, "prompt_cache_key": isString, "truncation": isString,
		"input":       stringOr(listOf(item)),
		"tools":       tools,
		"tool_choice": stringOr(oneOf(serverTool, kinds{"function": {"name": isString}, "custom": {"name": isString}})),
		"reasoning":   fields{"effort": isScalar, "summary": isString, "context": isString}.check,
		"text":        fields{"verbosity": isString, "format": fields{"type": isString, "name": isString, "strict": isScalar, "schema": anyValue}.check}.check,
		"include":     listOf(only(serverTool, "reasoning.encrypted_content")),

		"store":                only(storedState, "false"),
		"background":           only(storedState, "false"),
		"previous_response_id": forbidden(storedState),
		"conversation":         forbidden(storedState),
		"prompt":               forbidden(storedState),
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
			results = append(results, Entry{Role: ToolResult, Call: item.str("call_id"), Text: item.get("output").plainText()})
		}
	}
	return results
}

func responsesEvent(r *responseState, event *value) {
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

func responsesUnstreamed(r *responseState, response *value) {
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
		return Entry{Role: Said, Text: item.get("content").plainText()}
	case "function_call", "custom_tool_call":
		return Entry{Role: ToolCall, Call: item.str("call_id"), Tool: item.str("name"), Text: item.str("arguments") + item.str("input")}
	case "tool_search_call":
		return Entry{Role: ToolCall, Call: item.str("call_id"), Tool: "tool_search", Text: string(item.get("arguments").encode())}
	}
	return Entry{}
}

// responsesUsage records token counts. This API includes cached tokens in the
// input count, so they are subtracted.
func responsesUsage(r *responseState, usage *value) {
	cached := usage.count("input_tokens_details", "cached_tokens")
	r.usage = Usage{InputTokens: max(0, usage.count("input_tokens")-cached), CachedTokens: cached, OutputTokens: usage.count("output_tokens")}
}
