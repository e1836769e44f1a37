package unpack

import (
	"encoding/binary"
	"strings"
)

// A Format is a kind of content, or of a layer round it, named as in a sentence.
type Format string

// The layers.
const (
	Base64   Format = "base64"
	Base32   Format = "base32"
	Hex      Format = "hex"
	Escapes  Format = "escapes"
	Percent  Format = "percent-encoding"
	Codes    Format = "character codes"
	Reversal Format = "reversal"
	ROT13    Format = "ROT13"

	Gzip    Format = "gzip"
	Zlib    Format = "zlib"
	Deflate Format = "deflate"
	Bzip2   Format = "bzip2"
	XZ      Format = "xz"
	Zstd    Format = "zstd"

	Zip        Format = "zip"
	Tar        Format = "tar"
	OfficeText Format = "document text"
	HiddenText Format = "hidden document text"
)

// Code that is not source.
const (
	Native      Format = "a native program"
	Bytecode    Format = "Python bytecode"
	Pickle      Format = "a pickle"
	VMCode      Format = "bytecode"
	WebAssembly Format = "WebAssembly"
)

const (
	media    Format = "media"
	rar      Format = "rar"
	sevenZip Format = "7z"
	lz4      Format = "lz4"
	cab      Format = "cab"
	ar       Format = "ar"
)

// A Class is what can be done with a format.
type Class int

// The classes.
const (
	Unknown   Class = iota // text, or data of no known format
	Container              // holds other content
	Code                   // can be run, and cannot be read
	Media                  // an image, a font, a sound or a film
)

// Class returns the class of a format that [Identify] gives.
func (f Format) Class() Class {
	switch f {
	case "":
		return Unknown
	case Native, Bytecode, Pickle, VMCode, WebAssembly:
		return Code
	case media:
		return Media
	}
	return Container
}

// IsArchive reports whether the layer holds named files.
func (f Format) IsArchive() bool { return f == Zip || f == Tar }

// IsObfuscation reports whether the layer keeps text from one who opens the file
// with the usual program for it.
func (f Format) IsObfuscation() bool {
	return !f.IsArchive() && f != OfficeText && (decompressors[f] == nil || f == Zlib || f == Deflate)
}

const gzipMagic = "\x1f\x8b\x08"

var signatures = []struct {
	format Format
	offset int
	magic  []string
}{
	{Zip, 0, []string{"PK\x03\x04"}},
	{Tar, 257, []string{"ustar\x00", "ustar  \x00"}},
	{Gzip, 0, []string{gzipMagic}},
	{Zlib, 0, []string{"\x78\x01", "\x78\x9c", "\x78\xda"}},
	{Bzip2, 4, []string{"1AY&SY"}},
	{XZ, 0, []string{"\xfd7zXZ\x00"}},
	{Zstd, 0, []string{"\x28\xb5\x2f\xfd"}},
	{rar, 0, []string{"Rar!\x1a\x07"}},
	{sevenZip, 0, []string{"7z\xbc\xaf\x27\x1c"}},
	{lz4, 0, []string{"\x04\x22\x4d\x18"}},
	{cab, 0, []string{"MSCF\x00\x00\x00\x00"}},
	{ar, 0, []string{"!<arch>\n"}},
	{Native, 0, []string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe\x00\x00\x00\x02"}},
	{VMCode, 0, []string{"\xca\xfe\xba\xbe", "dex\n03", "\x1bLua", "\x1bLJ"}},
	{WebAssembly, 0, []string{"\x00asm"}},
	{Pickle, 0, []string{"\x80\x02c", "\x80\x02}", "\x80\x02]", "\x80\x03c", "\x80\x03}", "\x80\x03]", "\x80\x04\x95", "\x80\x05\x95", "cos\nsystem\n", "cposix\n", "csubprocess\n", "cbuiltins\n", "c__builtin__\n"}},
	{media, 0, []string{
		"\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a", "RIFF", "II*\x00", "MM\x00*", "\x00\x00\x01\x00", "icns\x00",
		"\x00\x01\x00\x00\x00", "OTTO\x00", "ttcf\x00", "wOFF", "wOF2", "OggS\x00", "fLaC", "ID3", "\xff\xfb", "\x1a\x45\xdf\xa3",
	}},
	{media, 4, []string{"ftyp"}},
}

// Identify returns the format of data, or "" for text and whatever is unknown.
func Identify(data string) Format {
	for _, s := range signatures {
		for _, magic := range s.magic {
			// A script may open with a format's letters, to pass for it.
			if len(data) > s.offset && strings.HasPrefix(data[s.offset:], magic) &&
				(s.format != media || !isText(data[:min(len(data), sample)])) {
				return s.format
			}
		}
	}
	switch {
	case isWindowsProgram(data):
		return Native
	case isBytecode(data):
		return Bytecode
	}
	return ""
}

func isWindowsProgram(data string) bool {
	const pointer = 0x3c
	if len(data) < pointer+4 || !strings.HasPrefix(data, "MZ") {
		return false
	}
	at := int64(binary.LittleEndian.Uint32([]byte(data[pointer : pointer+4])))
	return at < int64(len(data)) && strings.HasPrefix(data[at:], "PE\x00\x00")
}

// isBytecode knows Python 2.7's number, and the range from which Python 3 takes its own.
func isBytecode(data string) bool {
	if len(data) < 16 || data[2:4] != "\r\n" {
		return false
	}
	version := binary.LittleEndian.Uint16([]byte(data[:2]))
	return (version >= 3000 && version < 4000 || version == 62211) && strings.Contains(data[4:min(len(data), 32)], "\x00")
}

// OverridesSource reports whether Python could load the bytecode in place of a source
// file of that size, and whether it would do so without looking at the source.
func OverridesSource(bytecode string, sourceSize int) (could, unchecked bool) {
	if !isBytecode(bytecode) {
		return false, false
	}
	const hashed, checked = 1, 2
	flags := bytecode[4]
	return flags&hashed != 0 || int(binary.LittleEndian.Uint32([]byte(bytecode[12:16]))) == sourceSize, flags&(hashed|checked) == hashed
}
