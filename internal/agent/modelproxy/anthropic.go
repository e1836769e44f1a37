package modelproxy

import (
	"net/http"
	"slices"
	"strings"
)

func messagesAPI() api {
	return api{
		vendor: "https://api.anthropic.com", path: "/v1/messages", countPath: "/v1/messages/count_tokens",
		keyPrefix: "sk-ant-api03-", limit: "max_tokens",
		request: messagesRequest, header: messagesHeader, finish: fitThinking, results: messagesResults,
		offersTools: func(body *value) bool { return len(body.list("tools")) > 0 },
		event:       messagesEvent, unstreamed: messagesUnstreamed,
		failure: func(body *value) *value { return body },
	}
}

func messagesRequest() rule {
	cache := fields{"type": isString, "ttl": isString}.check
	tool := fields{
		"name": isString, "description": isString, "input_schema": anyValue, "input_examples": anyValue,
		"strict": isScalar, "defer_loading": isScalar, "eager_input_streaming": isScalar, "cache_control": cache,
	}
	clientTool := oneOf(serverTool, kinds{"": tool, "custom": tool})
	inline := fields{"media_type": isString, "data": isString}
	source := oneOf(remoteSource, kinds{"base64": inline, "text": inline})
	plain := fields{"text": isString, "cache_control": cache}
	media := fields{"source": source, "title": isString, "context": isString, "cache_control": cache}
	change := fields{"cache_control": cache, "tool": oneOf(serverTool, kinds{
		"tool_reference": {"name": isString}, "tool_definition": {"definition": clientTool},
	})}
	result := oneOf(otherContent, kinds{
		"text": plain, "image": media, "document": media, "tool_reference": {"tool_name": isString, "cache_control": cache},
	})
	content := oneOf(otherContent, kinds{
		"text": plain, "image": media, "document": media, "tool_addition": change, "tool_removal": change,
		"thinking":          {"thinking": isString, "signature": isString},
		"redacted_thinking": {"data": isString},
		"tool_use":          {"id": isString, "name": isString, "input": anyValue, "cache_control": cache},
		"tool_result":       {"tool_use_id": isString, "content": stringOr(listOf(result)), "is_error": isScalar, "cache_control": cache},
	})
	output := fields{"effort": isScalar, "format": fields{"type": isString, "schema": anyValue}.check}.check
	edit := fields{"keep": anyValue, "trigger": anyValue, "clear_at_least": anyValue, "clear_tool_inputs": anyValue, "exclude_tools": anyValue}
	return fields{
		"model": isString, "max_tokens": isScalar, "stream": isScalar,
		"temperature": isScalar, "top_p": isScalar, "top_k": isScalar, "stop_sequences": listOf(isString),
		"system":        stringOr(listOf(oneOf(otherContent, kinds{"text": plain}))),
		"messages":      listOf(fields{"role": isString, "content": stringOr(listOf(content)), "output_config": output}.check),
		"tools":         listOf(clientTool),
		"tool_choice":   fields{"type": isString, "name": isString, "disable_parallel_tool_use": isScalar}.check,
		"thinking":      fields{"type": isString, "budget_tokens": isScalar, "display": isString}.check,
		"output_config": output,
		"cache_control": cache,
		"context_management": fields{
			"edits": listOf(oneOf("work that the service would do unasked", kinds{"clear_thinking": edit, "clear_tool_uses": edit})),
		}.check,

		"mcp_servers":  forbidden("a remote MCP server"),
		"container":    forbidden("a container on the service"),
		"service_tier": only(premiumTier, "auto", "standard_only"),
		"speed":        only(premiumTier, "standard"),
	}.check
}

// allowedBetas are the Anthropic-Beta features that are forwarded. They change
// how the model thinks or what a request may say, and none lets the service
// reach anything else.
var allowedBetas = []string{
	"advanced-tool-use", "claude-code", "context-management", "effort", "fine-grained-tool-streaming",
	"interleaved-thinking", "mid-conversation-system", "mid-conversation-tool-changes", "per-turn-control",
	"prompt-caching", "redact-thinking", "structured-outputs", "thinking-token-count", "token-efficient-tools",
}

func messagesHeader(from http.Header, key string) http.Header {
	header := http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	var betas []string
	for beta := range strings.SplitSeq(strings.Join(from.Values("Anthropic-Beta"), ","), ",") {
		beta = strings.TrimSpace(beta)
		if len(beta) <= maxName && len(betas) < len(allowedBetas) && slices.Contains(allowedBetas, stripDate(beta)) {
			betas = append(betas, beta)
		}
	}
	if len(betas) > 0 {
		header.Set("Anthropic-Beta", strings.Join(betas, ","))
	}
	return header
}

// fitThinking lowers or removes the thinking budget so that it is below the
// output limit, as the API requires.
func fitThinking(body *value, output int) {
	const leastBudget = 1024
	switch {
	case body.count("thinking", "budget_tokens") < output:
	case output > leastBudget:
		body.get("thinking").set("budget_tokens", number(output-1))
	default:
		body.set("thinking", nil)
	}
}

func messagesResults(body *value) (results []Entry) {
	for _, message := range body.list("messages") {
		for _, b := range message.list("content") {
			if b.str("type") == "tool_result" {
				results = append(results, Entry{Role: ToolResult, Call: b.str("tool_use_id"), Text: b.get("content").plainText(), Failed: b.get("is_error").is("true")})
			}
		}
	}
	return results
}

func messagesEvent(r *responseState, event *value) {
	index := event.count("index")
	switch b := r.open[index]; event.str("type") {
	case "message_start":
		messagesUsage(r, event.get("message", "usage"))
	case "content_block_start":
		r.open[index] = &block{Entry: messagesEntry(event.get("content_block"))}
	case "content_block_delta":
		if b != nil {
			b.pieces = append(b.pieces, event.str("delta", "text")+event.str("delta", "partial_json")...)
		}
	case "content_block_stop":
		if b != nil {
			if b.Role == ToolCall && len(b.pieces) > 0 {
				b.Text = "" // the empty input with which it began
			}
			b.Text += string(b.pieces)
			delete(r.open, index)
			r.add(b.Entry)
		}
	case "message_delta":
		messagesUsage(r, event.get("usage"))
		r.truncated = isTruncation(event.str("delta", "stop_reason"))
	case "message_stop":
		r.complete = true
	case "error":
		r.failed = event
	}
}

func messagesUnstreamed(r *responseState, message *value) {
	for _, b := range message.list("content") {
		r.add(messagesEntry(b))
	}
	messagesUsage(r, message.get("usage"))
	r.complete, r.truncated = message.str("type") == "message", isTruncation(message.str("stop_reason"))
}

func isTruncation(reason string) bool {
	return reason != "end_turn" && reason != "tool_use" && reason != "stop_sequence"
}

func messagesEntry(b *value) Entry {
	if b.str("type") == "tool_use" {
		return Entry{Role: ToolCall, Call: b.str("id"), Tool: b.str("name"), Text: string(b.get("input").encode())}
	}
	return Entry{Role: Said, Text: b.str("text")}
}

// messagesUsage records token counts. The API sends running totals, and may
// omit any of them.
func messagesUsage(r *responseState, usage *value) {
	u := &r.usage
	u.InputTokens = max(u.InputTokens, usage.count("input_tokens")+usage.count("cache_creation_input_tokens"))
	u.CachedTokens = max(u.CachedTokens, usage.count("cache_read_input_tokens"))
	u.OutputTokens = max(u.OutputTokens, usage.count("output_tokens"))
}
