// Package modelproxy is the only route from a sandbox to a language model. The
// sandbox holds a fake key, new for each run, and the address model-gateway.test. A
// [Proxy] on the host rebuilds each request from the parts that are known to be
// harmless, adds the real key, streams the answer back, and keeps a transcript.
//
// # Requests
//
// The key goes to one URL: POST /v1/messages for Anthropic, or POST /v1/responses
// for OpenAI. Redirects are not followed, and token counts are estimated on the
// host. These are refused, which is noted and does not end the run:
//
//   - Another host, method, path or query, or a request without the fake key.
//   - A body over 8 MiB, or with a repeated key.
//   - Tools that run on the service, remote MCP servers and containers.
//   - Images and documents given by URL or file ID.
//   - Stored responses, conversations and prompts, background work, and priority or
//     fast tiers.
//   - An unknown kind of tool or content.
//
// Unknown fields, metadata and headers are dropped, except for a fixed list of beta
// headers that give the service nothing to reach. The model is replaced by the
// user's choice. The output limit is lowered to the tokens that remain, and is
// 32,000 if the request has none.
//
// No header of an answer is passed back. Its body is parsed and the real key is
// removed, unless that is a placeholder of under eight characters.
//
// # Caps
//
// Every forwarded request is a turn, including those of sub-agents and of the
// skill's own processes. Tokens are input, cached and output together. Once either
// cap is reached, the next request is refused. Requests run concurrently only while
// their greatest possible cost fits under the cap. An abandoned answer counts as
// its greatest possible cost, though the usage shown is what the service stated.
// The service counts input only after it is sent, so the last request can pass the
// cap by as much as its input exceeds one token for every four bytes.
//
// # The transcript
//
// It holds what the model said, each tool call, and each result once. A call is
// recorded before the agent has all of it. Results come from the sandbox, so a
// skill can influence them; one for a call that the model never made is left out.
// So is the answer to a request that offers no tools, such as one for a title. At
// most 2,000 entries are kept, 64 KiB of each and 4 MiB in all.
//
// # Errors
//
// A 429 or 5xx is tried twice more, and a Retry-After of up to 20 seconds is
// honoured. A 400, 413 or 422 goes back to the agent first, and is an error only if
// the agent does not recover. An error ends the run, and the sandbox is told only
// its code.
package modelproxy
