package dockerclient

import (
	"io"
	"net"
	"sync"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/pkg/stdcopy"
)

// A stream is a container's standard input and output.
type stream struct {
	conn    net.Conn
	stdout  *io.PipeReader
	closing sync.Once
}

// demultiplex splits what the engine sends into the stream and stderr. drained
// is closed when it has stopped doing so.
func demultiplex(attached types.HijackedResponse, stderr io.Writer) (_ io.ReadWriteCloser, drained <-chan struct{}) {
	r, w := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err := stdcopy.StdCopy(w, stderr, attached.Reader)
		w.CloseWithError(err)
	}()
	return &stream{conn: attached.Conn, stdout: r}, done
}

func (s *stream) Read(p []byte) (int, error) { return s.stdout.Read(p) }

func (s *stream) Write(p []byte) (int, error) { return s.conn.Write(p) }

func (s *stream) Close() (err error) {
	s.closing.Do(func() {
		s.stdout.Close()
		err = s.conn.Close()
	})
	return err
}
