package unpack

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

// tooDeep says so, if the archive in p may not be opened.
func (w *walk) tooDeep(p Piece) bool {
	levels := 0
	for _, layer := range p.Via {
		if layer.IsArchive() {
			levels++
		}
	}
	if levels >= maxArchives {
		w.fail(p, errArchives)
	}
	return levels >= maxArchives
}

// admit counts a member, and reports whether the walk goes on.
func (w *walk) admit(archive Piece) bool {
	if w.members++; w.members == maxMembers+1 {
		w.fail(archive, errMembers)
	}
	return w.members <= maxMembers && !w.done
}

// zip reads the smallest members first, so that bulk cannot crowd out a script.
func (w *walk) zip(p Piece, offset int) {
	const encrypted = 1
	if w.tooDeep(p) {
		return
	}
	archive := p.inner(Zip, offset, "")
	r, err := zip.NewReader(strings.NewReader(p.Data), int64(len(p.Data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		w.fail(archive, ErrDamaged)
		return
	}
	slices.SortStableFunc(r.File, func(a, b *zip.File) int { return cmp.Compare(a.UncompressedSize64, b.UncompressedSize64) })
	for _, f := range r.File {
		if f.UncompressedSize64 == 0 && f.CompressedSize64 <= 2 { // a folder, or empty
			continue
		}
		if !w.admit(archive) {
			return
		}
		member := p.inner(Zip, offset, f.Name)
		if f.Flags&encrypted != 0 {
			w.fail(member, ErrEncrypted)
			continue
		}
		content, err := f.Open()
		switch {
		case errors.Is(err, zip.ErrAlgorithm):
			w.fail(member, ErrUnsupported)
			continue
		case err != nil:
			w.fail(member, ErrDamaged)
			continue
		case holdsText(f.Name):
			w.document(member, &meter{walk: w, r: content})
		default:
			w.read(member, &meter{walk: w, r: content})
		}
		content.Close()
	}
}

func (w *walk) tar(p Piece, stream io.Reader) {
	if w.tooDeep(p) {
		return
	}
	archive := p.inner(Tar, 0, "")
	for r := tar.NewReader(stream); ; {
		h, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			w.fail(archive, cause(err))
			return
		case h.Size == 0:
		case !w.admit(archive):
			return
		default: // metered again, as a sparse member is larger than its stream
			w.read(p.inner(Tar, 0, h.Name), &meter{walk: w, r: r})
		}
	}
}
