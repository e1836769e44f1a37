package skill

import (
	"path"
	"slices"
	"strings"
)

// media are the extensions of pictures, sound, film and type.
var media = []string{
	".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".psd", ".tif", ".tiff", ".webp",
	".aac", ".flac", ".m4a", ".mp3", ".ogg", ".wav", ".avi", ".mkv", ".mov", ".mp4", ".webm",
	".otf", ".ttf", ".woff", ".woff2",
}

// checkPointers notes each file that only points to content kept in Git LFS.
// That blocks unless the file is media and is not executable.
func (l *loader) checkPointers() {
	for _, f := range l.files {
		switch {
		case !isPointer(f.Data):
		case !f.Executable && slices.Contains(media, strings.ToLower(path.Ext(f.Path))):
			l.note(f.Path, "a Git LFS pointer to media, which is not fetched")
		default:
			l.skip(f.Path, "a Git LFS pointer, whose content is not fetched")
		}
	}
}

// isPointer is as loose as git-lfs, which also takes the names of its earlier versions.
func isPointer(data string) bool {
	const longest = 1024
	return len(data) <= longest && strings.HasPrefix(strings.TrimSpace(data), "version http") && strings.Contains(data, "\noid sha256:")
}
