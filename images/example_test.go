package images_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/skilltest/skilltest/images"
)

func ExampleRootFS() {
	image, err := images.RootFS(context.Background(), images.Options{Progress: func(line string) { log.Print(line) }})
	if err != nil {
		log.Fatal(err)
	}
	archive, err := image.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer archive.Close()
	// Only a read to the end shows that the archive is sound.
	if _, err := io.Copy(io.Discard, archive); err != nil {
		log.Print(err)
	}
}

func ExampleList() {
	cached, err := images.List()
	if err != nil {
		log.Fatal(err)
	}
	for _, image := range cached {
		fmt.Println(image.Path, "is current:", image.ID == images.ID())
	}
}
