package recipe

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
)

// Finish copies a builder's tar archive from src to dst, without what the
// recipe omits and with its files. This is done to the archive, since a
// container build cannot change the /etc/hosts that its engine mounts, and so
// that both builders end alike. It reads src to its end.
func (r Recipe) Finish(dst io.Writer, src io.Reader) error {
	in, out := tar.NewReader(src), tar.NewWriter(dst)
	buffer := make([]byte, 64<<10)
	for count := 0; ; count++ {
		header, err := in.Next()
		if err == io.EOF {
			if count == 0 {
				return errors.New("the builder's archive is empty")
			}
			break
		}
		if err != nil {
			return fmt.Errorf("reading the builder's archive: %w", err)
		}
		name := relative(header.Name)
		if name == "" || r.omits(name) {
			continue
		}
		header.Name = name
		switch header.Typeflag {
		case tar.TypeDir:
			header.Name += "/"
		case tar.TypeLink:
			if header.Linkname = relative(header.Linkname); r.omits(header.Linkname) {
				return fmt.Errorf("%s is a hard link to %s, which the recipe omits", name, header.Linkname)
			}
		}
		// Times of access would cost each file a header of its own.
		header.Format, header.AccessTime, header.ChangeTime = tar.FormatUnknown, time.Time{}, time.Time{}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(out, in, buffer); err != nil {
			return fmt.Errorf("copying %s: %w", name, err)
		}
	}
	if _, err := io.Copy(io.Discard, src); err != nil {
		return fmt.Errorf("reading the builder's archive: %w", err)
	}
	for _, file := range r.Files {
		header := &tar.Header{Name: file.Path, Mode: file.Mode, Size: int64(len(file.Data)), ModTime: time.Now()}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(out, file.Data); err != nil {
			return err
		}
	}
	return out.Close()
}

func relative(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (r Recipe) omits(name string) bool {
	if slices.ContainsFunc(r.Files, func(f File) bool { return f.Path == name }) {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range r.Omit {
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		}
	}
	return false
}
