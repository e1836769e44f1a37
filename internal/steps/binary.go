package steps

import (
	"archive/zip"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
)

// binarySamples write the formats that are not text. They write to memory, which cannot fail.
var binarySamples = map[string]func(io.Writer){
	".pdf":  func(w io.Writer) { _, _ = io.WriteString(w, blankPDF()) },
	".png":  func(w io.Writer) { _ = png.Encode(w, picture()) },
	".jpg":  writeJPEG,
	".jpeg": writeJPEG,
	".zip":  func(w io.Writer) { writeZip(w, part{name: "notes.txt", data: sampleText}) },
	".docx": func(w io.Writer) {
		writeOffice(w, part{"word/document.xml", "wordprocessingml.document.main",
			`<w:document xmlns:w="` + schemas + `wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>` + sampleText + `</w:t></w:r></w:p><w:sectPr/></w:body></w:document>`})
	},
	".pptx": func(w io.Writer) {
		writeOffice(w, part{"ppt/presentation.xml", "presentationml.presentation.main",
			`<p:presentation xmlns:p="` + schemas + `presentationml/2006/main"><p:sldSz cx="9144000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/></p:presentation>`})
	},
	".xlsx": func(w io.Writer) {
		const namespace = ` xmlns="` + schemas + `spreadsheetml/2006/main"`
		writeOffice(w,
			part{"xl/workbook.xml", "spreadsheetml.sheet.main",
				`<workbook` + namespace + ` xmlns:r="` + relations + `"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
			part{"xl/worksheets/sheet1.xml", "spreadsheetml.worksheet",
				`<worksheet` + namespace + `><sheetData><row r="1"><c r="A1"><v>10</v></c></row></sheetData></worksheet>`},
			relationship("xl/_rels/workbook.xml.rels", "worksheet", "worksheets/sheet1.xml"))
	},
}

func picture() image.Image { return image.NewGray(image.Rect(0, 0, 64, 64)) }

func writeJPEG(w io.Writer) { _ = jpeg.Encode(w, picture(), nil) }

const (
	schemas   = "http://schemas.openxmlformats.org/"
	relations = schemas + "officeDocument/2006/relationships"
)

// A part is a file in an archive. Its kind is the middle of an Office content type.
type part struct{ name, kind, data string }

func relationship(name, kind, target string) part {
	return part{name: name, data: `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="rId1" Type="` +
		relations + "/" + kind + `" Target="` + target + `"/></Relationships>`}
}

// writeOffice writes a package whose main part is the first.
func writeOffice(w io.Writer, parts ...part) {
	var types strings.Builder
	types.WriteString(`<Types xmlns="` + schemas + `package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`)
	for _, p := range parts {
		if p.kind != "" {
			types.WriteString(`<Override PartName="/` + p.name + `" ContentType="application/vnd.openxmlformats-officedocument.` + p.kind + `+xml"/>`)
		}
	}
	index := []part{{name: "[Content_Types].xml", data: types.String() + "</Types>"}, relationship("_rels/.rels", "officeDocument", parts[0].name)}
	writeZip(w, append(index, parts...)...)
}

func writeZip(w io.Writer, parts ...part) {
	archive := zip.NewWriter(w)
	for _, p := range parts {
		file, _ := archive.CreateHeader(&zip.FileHeader{Name: p.name})
		_, _ = io.WriteString(file, p.data)
	}
	_ = archive.Close()
}
