package fakenet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxHead bounds the request line and fields, and again the framing of a chunked body.
const maxHead = 256 << 10

var methods = []string{"GET ", "HEAD ", "POST ", "PUT ", "PATCH ", "DELETE ", "OPTIONS ", "CONNECT ", "TRACE ", "PROPFIND ", "MKCOL "}

// A request is what a client sent. net/http parses its head, but the evidence is
// the bytes themselves, so that nothing is lost in being normalised or rejected.
type request struct {
	*http.Request
	fields   string         // as sent, then any chunk extensions and trailers
	body     *captureBuffer // with the chunks joined, and still compressed
	complete bool           // the body ended where it should
}

// readHead returns the next request without its body, or else the bytes that are not one.
func (c *client) readHead() (req *request, malformed []byte) {
	first, whole := c.line(maxHead)
	if !whole || !bytes.Contains(first, []byte(" HTTP/1.")) {
		return nil, first
	}
	fields, whole := c.readFields()
	head := bytes.Join([][]byte{first, fields}, nil)
	parsed, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(head)))
	if !whole || err != nil {
		return nil, head
	}
	return &request{Request: parsed, fields: withoutBlankLine(fields), body: c.in.newCaptureBuffer()}, nil
}

// readFields reads up to and including an empty line.
func (c *client) readFields() (fields []byte, whole bool) {
	for len(fields) <= maxHead {
		line, whole := c.line(maxHead)
		fields = append(fields, line...)
		if !whole || isBlank(line) {
			return fields, whole
		}
	}
	return fields, false
}

func isBlank(line []byte) bool { return string(line) == "\r\n" || string(line) == "\n" }

func withoutBlankLine(fields []byte) string {
	return strings.TrimSuffix(strings.TrimSuffix(string(fields), "\n"), "\r")
}

func (c *client) readBody(req *request) {
	if strings.EqualFold(req.Header.Get("Expect"), "100-continue") {
		c.send("HTTP/1.1 100 Continue\r\n\r\n")
	}
	if len(req.TransferEncoding) == 0 {
		_, err := io.CopyN(req.body, c.r, req.ContentLength)
		req.complete = err == nil
		return
	}
	var framing []byte
	framing, req.complete = c.readChunks(req.body)
	req.fields += string(framing)
}

// readChunks returns whatever the framing held beside sizes, which
// httputil.NewChunkedReader would drop unseen.
func (c *client) readChunks(body *captureBuffer) (framing []byte, whole bool) {
	for len(framing) <= maxHead {
		line, _ := c.line(maxLine)
		digits, _, extended := strings.Cut(string(line), ";")
		size, err := strconv.ParseUint(strings.TrimSpace(digits), 16, 63)
		if extended || err != nil {
			framing = append(framing, line...)
		}
		if err != nil {
			break
		}
		if size == 0 {
			trailers, whole := c.readFields()
			return append(framing, withoutBlankLine(trailers)...), whole
		}
		_, _ = io.CopyN(body, c.r, int64(size))
		if end, _ := c.line(maxLine); !isBlank(end) {
			_, _ = body.Write(end)
			break
		}
	}
	return framing, false
}

var errUndecodable = errors.New("the body cannot be decoded whole")

// decode undoes a Content-Encoding. It fails unless it accounts for all of data.
func decode(into *captureBuffer, encoding string, data []byte) (err error) {
	source := bytes.NewReader(data)
	var r io.Reader
	switch strings.ToLower(encoding) {
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(source)
	case "deflate":
		r, err = zlib.NewReader(source)
	case "zstd":
		var d *zstd.Decoder
		if d, err = zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBody)); err == nil {
			defer d.Close()
		}
		r = d
	default:
		err = errUndecodable
	}
	if err != nil {
		return err
	}
	if _, err := io.Copy(into, io.LimitReader(r, maxBody+1)); err != nil || into.truncated() || source.Len() > 0 {
		return errUndecodable
	}
	return nil
}
