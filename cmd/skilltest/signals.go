package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that ends on SIGINT, SIGTERM or SIGHUP.
//
// A second SIGINT or SIGTERM does not wait for clean-up. A second SIGHUP does,
// since closing a terminal sends one from the shell and one from the kernel.
func interruptible() (_ context.Context, stop func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(ctx)
	hangUp := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(hangUp, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-hangUp:
		case <-ctx.Done():
		}
		// The reader of a pipe got the signal too, and writing to it must not end the clean-up.
		signal.Notify(hangUp, syscall.SIGPIPE)
		cancel()
		stop()
	}()
	return ctx, stop
}
