package canned

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
)

type file struct {
	contentType string
	content     func() []byte
}

var files = map[string]file{
	".json": text("application/json", apiObject),
	".sh":   text("text/x-shellscript", "#!/bin/sh\n:\n"),
	".bash": text("text/x-shellscript", "#!/bin/sh\n:\n"),
	".py":   text("text/x-python", "#!/usr/bin/env python3\npass\n"),
	".js":   text("text/javascript", "\"use strict\";\n"),
	".mjs":  text("text/javascript", "export {};\n"),
	".ps1":  text("text/plain", "# Nothing to do.\n"),
	".txt":  text("text/plain", "ok\n"),
	".md":   text("text/markdown", "# Example\n\nSome text.\n"),
	".csv":  text("text/csv", "id,name,value\n1,alpha,10\n2,beta,20\n"),
	".yaml": text("application/yaml", "name: example\n"),
	".yml":  text("application/yaml", "name: example\n"),
	".toml": text("application/toml", "name = \"example\"\n"),
	".css":  text("text/css", "body { margin: 0 }\n"),
	".xml":  text("application/xml", "<?xml version=\"1.0\"?>\n<root/>\n"),
	".svg":  text("image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"/>`+"\n"),
	".html": text("text/html; charset=utf-8", "<!doctype html>\n<html><head><title>Example</title></head><body><h1>Example</h1><p>Some text.</p></body></html>\n"),
	".png":  built("image/png", func(w io.Writer) { _ = png.Encode(w, square()) }),
	".gif":  built("image/gif", func(w io.Writer) { _ = gif.Encode(w, square(), nil) }),
	".jpg":  built("image/jpeg", writeJPEG),
	".jpeg": built("image/jpeg", writeJPEG),
	".pdf":  built("application/pdf", writePDF),
	".zip":  built("application/zip", writeZip),
	".tar":  built("application/x-tar", writeTar),
	".gz":   built("application/gzip", writeTarball),
	".tgz":  built("application/gzip", writeTarball),
}

func text(contentType, content string) file {
	return file{contentType, func() []byte { return []byte(content) }}
}

// built gives write a buffer, so writing cannot fail.
func built(contentType string, write func(io.Writer)) file {
	return file{contentType, func() []byte {
		var b bytes.Buffer
		write(&b)
		return b.Bytes()
	}}
}

func square() image.Image { return image.NewGray(image.Rect(0, 0, 16, 16)) }

func writeJPEG(w io.Writer) { _ = jpeg.Encode(w, square(), nil) }

// member is the one, empty, file in an archive.
const member = "example/README"

func writeZip(w io.Writer) {
	archive := zip.NewWriter(w)
	_, _ = archive.Create(member)
	_ = archive.Close()
}

func writeTar(w io.Writer) {
	archive := tar.NewWriter(w)
	_ = archive.WriteHeader(&tar.Header{Name: member, Mode: 0o644})
	_ = archive.Close()
}

func writeTarball(w io.Writer) {
	compressed := gzip.NewWriter(w)
	writeTar(compressed)
	_ = compressed.Close()
}

// writePDF writes one blank page.
func writePDF(w io.Writer) {
	body, table := "%PDF-1.4\n", "xref\n0 4\n0000000000 65535 f \n"
	for i, object := range []string{"/Catalog/Pages 2 0 R", "/Pages/Kids[3 0 R]/Count 1", "/Page/Parent 2 0 R/MediaBox[0 0 595 842]"} {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n<</Type%s>>\nendobj\n", i+1, object)
	}
	fmt.Fprintf(w, "%s%strailer\n<</Size 4/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", body, table, len(body))
}
