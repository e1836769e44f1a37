package unpack

import (
	"bufio"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow is the memory that a stream may ask its decoder for: what xz -9 uses.
const maxWindow = 64 << 20

var errWindow = fmt.Errorf("%w of %d MiB for a decoder's window", ErrLimit, maxWindow>>20)

var decompressors = map[Format]func(data string) (io.Reader, error){
	Gzip:    func(data string) (io.Reader, error) { return gzip.NewReader(strings.NewReader(data)) },
	Zlib:    func(data string) (io.Reader, error) { return zlib.NewReader(strings.NewReader(data)) },
	Deflate: func(data string) (io.Reader, error) { return flate.NewReader(strings.NewReader(data)), nil },
	Bzip2:   func(data string) (io.Reader, error) { return bzip2.NewReader(strings.NewReader(data)), nil },
	XZ: func(data string) (io.Reader, error) {
		if xzWindows(data) > maxWindow {
			return nil, errWindow
		}
		return xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(strings.NewReader(data))
	},
	Zstd: func(data string) (io.Reader, error) { // with no goroutine, it needs no closing
		return zstd.NewReader(strings.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	},
}

// xzWindows adds up the windows that the blocks of a stream ask for, as the
// library allocates each without a bound. A block's header is aligned, and is
// known by its checksum.
func xzWindows(data string) (total int64) {
	const lzma2 = "\x21\x01"
	for at := 0; at+8 <= len(data); at += 4 {
		size := 4 * int(data[at])
		if size < 8 || data[at+1]&0x3f != 0 || at+size+4 > len(data) {
			continue
		}
		header := data[at : at+size]
		if !strings.Contains(header, lzma2) || crc32.ChecksumIEEE([]byte(header)) != binary.LittleEndian.Uint32([]byte(data[at+size:][:4])) {
			continue
		}
		// Only padding follows the filter, whose last byte is the window.
		filter := strings.TrimRight(header, "\x00")
		window, _ := lzma.DecodeDictCap(filter[len(filter)-1])
		total += max(window, lzma.MinDictCap)
	}
	return total
}

// decompress opens the stream at an offset in p. A tar file is read as it
// comes, so it may be larger than any one piece.
func (w *walk) decompress(p Piece, format Format, offset int) {
	const tarHeader = 512
	inner := p.inner(format, offset, "")
	if err := w.spendWindow(format); err != nil {
		w.fail(inner, err)
		return
	}
	r, err := decompressors[format](p.Data[offset:])
	if err != nil {
		w.fail(inner, cause(err))
		return
	}
	stream := bufio.NewReader(&meter{walk: w, r: r})
	if head, _ := stream.Peek(tarHeader); Identify(string(head)) == Tar {
		w.tar(inner, stream)
	} else {
		w.read(inner, stream)
	}
}

// spendWindow charges for each large window after an input's first, so that a
// crowd of tiny streams cannot spend the time in clearing memory.
func (w *walk) spendWindow(format Format) error {
	const charge = 1 << 20
	if format != XZ && format != Zstd && format != Bzip2 {
		return nil
	}
	if w.windows++; w.windows == 1 {
		return nil
	}
	return w.spend(charge)
}

// read opens the piece that r holds. What comes before a fault is kept, since
// a program that is piped the stream acts on it.
func (w *walk) read(p Piece, r io.Reader) {
	const kept = 64 << 10 // of a piece past a limit
	var data strings.Builder
	n, err := io.Copy(&data, io.LimitReader(r, maxPiece+1))
	if n > maxPiece {
		err = errPiece
	}
	p.Data = data.String()
	if err != nil {
		if w.fail(p, cause(err)); errors.Is(err, ErrLimit) {
			p.Data = strings.Clone(p.Data[:min(n, kept)])
		}
	}
	if p.Data != "" {
		w.open(p)
	}
}

func cause(err error) error {
	switch {
	case errors.Is(err, ErrLimit):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errWindow
	}
	return ErrDamaged
}

// A meter spends what is read through it. Its first error is final.
type meter struct {
	walk *walk
	r    io.Reader
	err  error
}

func (m *meter) Read(p []byte) (n int, err error) {
	const step = 4096 // so that a small share is not refused for a large buffer
	if m.err == nil {
		n, m.err = m.r.Read(p[:min(len(p), step)])
		if err := m.walk.spend(n); err != nil {
			n, m.err = 0, err
		}
	}
	return n, m.err
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// inflates reports whether data is raw deflate of text. That format has no
// signature, so it can only be tried.
func inflates(data string) bool {
	const shortest, enough = 12, 1024
	r := inflaters.Get().(io.ReadCloser)
	defer inflaters.Put(r)
	_ = r.(flate.Resetter).Reset(strings.NewReader(data[:min(len(data), enough)]), nil) // it cannot fail
	var head [sample]byte
	n, err := io.ReadFull(r, head[:])
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	return n >= shortest && !corrupt && isText(withoutPadding(string(head[:n])))
}
