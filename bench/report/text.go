package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable keeps a name from a user's file from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// A style is how plain text spells the parts of a document.
type style struct {
	escape                   func(string) string
	section, caption, bullet string // formats
	table                    func(lines [][]string) string
}

// Text writes the tables for a terminal.
func (d Document) Text(w io.Writer) error {
	return d.write(w, style{Printable, "== %s", "%s", "%s", aligned})
}

// Markdown writes the tables as sections of a page.
func (d Document) Markdown(w io.Writer) error {
	escape := func(text string) string { return markup.ReplaceAllString(Printable(text), `\$0`) }
	return d.write(w, style{escape, "### %s", "**%s**\n", "- %s", piped})
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#]")

func (d Document) write(w io.Writer, s style) error {
	var text strings.Builder
	say := func(format string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(&text, format+"\n", s.escape(line))
			}
		}
	}
	gap := func() { text.WriteString("\n") }
	if d.Legend != "" {
		say("%s", append(d.Setting(), "Libraries: "+strings.Join(d.Versions(), ", ")+".", d.Legend)...)
	}
	for _, section := range d.Sections {
		say("\n"+s.section, strings.TrimSuffix(section.Title+": "+section.About, ": "))
		for _, table := range section.Tables {
			lines := [][]string{slices.Clone(table.Head)}
			for _, line := range table.Lines {
				lines = append(lines, slices.Clone(line.Cells))
			}
			for _, line := range lines {
				for i := range line {
					line[i] = s.escape(line[i])
				}
			}
			gap()
			say(s.caption, table.Title)
			text.WriteString(s.table(lines))
		}
		if len(section.Notes) > 0 {
			gap()
			say(s.bullet, section.Notes...)
		}
	}
	if remarks := d.Remarks(); len(remarks) > 0 {
		gap()
		say(s.bullet, remarks...)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func aligned(lines [][]string) string {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%-*s", widths[0], line[0])
		for i := 1; i < len(line); i++ {
			fmt.Fprintf(&text, "  %*s", widths[i], line[i])
		}
		text.WriteString("\n")
	}
	return text.String()
}

func piped(lines [][]string) string {
	var text strings.Builder
	for i, line := range lines {
		text.WriteString("| " + strings.Join(line, " | ") + " |\n")
		if i == 0 {
			text.WriteString("| --- |" + strings.Repeat(" ---: |", len(line)-1) + "\n")
		}
	}
	return text.String()
}
