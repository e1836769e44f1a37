package fakenet

import (
	"bytes"
	"context"
	"io"
	"net/http"
)

// serveLocal answers with a handler from Options.Local. The handler gets
// exactly the body that was recorded, so nothing reaches it uninspected.
func (c *client) serveLocal(e Exchange, req *request, inspected bool, answer func(*http.Request) *http.Response) bool {
	e.Local = true
	if !inspected {
		e.Refused = "its body could not be read whole"
		c.in.opts.Record(e)
		return c.respond(req, response(http.StatusRequestEntityTooLarge, "text/plain", []byte("Content Too Large\n")))
	}
	c.in.opts.Record(e)
	return c.whileConnected(func(ctx context.Context) bool {
		local := req.Clone(ctx)
		local.Header.Del("Content-Encoding")
		local.Body, local.ContentLength, local.TransferEncoding = io.NopCloser(bytes.NewReader(e.Body)), int64(len(e.Body)), nil
		resp := answer(local)
		defer resp.Body.Close()
		return c.respond(req, *resp)
	})
}
