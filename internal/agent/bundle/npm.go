package bundle

import (
	"archive/tar"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/klauspost/compress/gzip"
)

// maxPackage bounds a download, in bytes.
const maxPackage = 1 << 30

// idleTimeout is how long a registry may send nothing before the download
// fails.
var idleTimeout = 2 * time.Minute

// fetch downloads the release and unpacks it into dir. The registry is not
// trusted: nothing is unpacked until the whole package has matched the
// integrity hash pinned in this build.
func (r release) fetch(ctx context.Context, dir string) error {
	if r.integrity == "" {
		return fmt.Errorf("there is no release for %s", runtime.GOARCH)
	}
	archive, err := os.CreateTemp(filepath.Dir(dir), "package")
	if err != nil {
		return err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()

	settings := readNpmrc()
	registry, err := settings.registry(r.name)
	if err != nil {
		return err
	}
	sum := sha512.New()
	address := registry.JoinPath(r.name, "-", path.Base(r.name)+"-"+r.version+".tgz")
	if err := download(ctx, settings, address, io.MultiWriter(archive, sum)); err != nil {
		return fmt.Errorf("%s: %w", registry.Host, err)
	}
	if "sha512-"+base64.StdEncoding.EncodeToString(sum.Sum(nil)) != r.integrity {
		return fmt.Errorf("%s: what it sent is not the makers' %s@%s", registry.Host, r.name, r.version)
	}
	if _, err := archive.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return r.unpack(archive, dir)
}

func download(ctx context.Context, settings npmrc, address *url.URL, to io.Writer) (err error) {
	transport, err := settings.transport(address)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("it sent nothing for %v", idleTimeout)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	if login := settings.authorization(address); login != "" {
		request.Header.Set("Authorization", login)
	}
	client := http.Client{Transport: transport, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if next.URL.Scheme != address.Scheme || next.URL.Host != address.Host {
			next.Header.Del("Authorization")
		}
		if len(before) > 5 {
			return errors.New("it redirects without end")
		}
		return nil
	}}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err // without the address, which may hold a login
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		return fmt.Errorf("it answered %d %s", code, http.StatusText(code))
	}
	_, err = io.Copy(io.MultiWriter(to, watchdog{stall}), io.LimitReader(response.Body, maxPackage))
	return err
}

// A watchdog resets its timer on every write.
type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(idleTimeout)
	return len(p), nil
}

// unpack writes the release's files, and nothing else of the package. No name
// in the archive ever becomes a path.
func (r release) unpack(archive io.Reader, dir string) error {
	wanted := map[string]string{}
	for name, packaged := range r.files {
		wanted["package/"+packaged] = name
	}
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); len(wanted) > 0; {
		header, err := files.Next()
		if err == io.EOF {
			return fmt.Errorf("%s@%s lacks a file of the program", r.name, r.version)
		} else if err != nil {
			return err
		}
		if name, ok := wanted[header.Name]; ok && header.Typeflag == tar.TypeReg {
			delete(wanted, header.Name)
			if err := write(dir, name, files); err != nil {
				return err
			}
		}
	}
	return nil
}
