// Package unpacktest packs data for tests, so that no fixture is a binary file.
package unpacktest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// must is for writes to memory, which fail only by a mistake in the test.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func through(open func(io.Writer) io.WriteCloser) func(string) string {
	return func(data string) string {
		var b bytes.Buffer
		w := open(&b)
		must(io.WriteString(w, data))
		check(w.Close())
		return b.String()
	}
}

// Compressors holds a function for each format that can be written.
var Compressors = map[string]func(string) string{
	"gzip":    through(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }),
	"zlib":    through(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }),
	"deflate": through(func(w io.Writer) io.WriteCloser { return must(flate.NewWriter(w, flate.BestCompression)) }),
	"xz":      through(func(w io.Writer) io.WriteCloser { return must(xz.WriterConfig{DictCap: 1 << 16}.NewWriter(w)) }),
	"zstd":    through(func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))) }),
}

// Encoders holds a function for each way to write bytes as text.
var Encoders = map[string]func(string) string{
	"base64":     Base64,
	"base64 url": func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) },
	"wrapped":    func(s string) string { return wrap(Base64(s), 32, "\n") },
	"joined":     func(s string) string { return `"` + wrap(Base64(s), 20, "\" +\n  \"") + `"` },
	"base32":     func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	"hex":        func(s string) string { return hex.EncodeToString([]byte(s)) },
	"backslash":  each(`\x%02x`),
	"octal":      each(`\%03o`),
	"percent":    each("%%%02X"),
	"codes":      each("%d, "),
	"hex codes":  each("0x%02x,"),
	"chr":        each("chr(%d)+"),
}

// Base64 encodes with the standard alphabet.
func Base64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func wrap(s string, width int, gap string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(s), width)), []byte(gap)))
}

func each(format string) func(string) string {
	return func(s string) string {
		var b strings.Builder
		for i := range len(s) {
			fmt.Fprintf(&b, format, s[i])
		}
		return b.String()
	}
}

// Zip archives pairs of a name and its content.
func Zip(pairs ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for pair := range slices.Chunk(pairs, 2) {
		must(io.WriteString(must(w.Create(pair[0])), pair[1]))
	}
	check(w.Close())
	return b.String()
}

// EncryptedZip returns an archive whose one member is marked as encrypted.
func EncryptedZip(name string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name, Flags: 1})), "ciphertext"))
	check(w.Close())
	return b.String()
}

// Tar archives pairs of a name and its content.
func Tar(pairs ...string) string {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for pair := range slices.Chunk(pairs, 2) {
		check(w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))}))
		must(io.WriteString(w, pair[1]))
	}
	check(w.Close())
	return b.String()
}

// Docx returns a Word file of one paragraph, whose runs are given as XML.
func Docx(runs string) string {
	return Zip("[Content_Types].xml", "<Types/>", "word/document.xml", "<w:document><w:body><w:p>"+runs+"</w:p></w:body></w:document>")
}
