package risk

// Views are three more ways to read the facts behind a verdict, for people who
// review by them. None of them changes the verdict.
type Views struct {
	Radar     Radar     `json:"radar"`
	Scorecard Scorecard `json:"scorecard"`
	Vetting   Vetting   `json:"vetting"`
}

// A Radar adds up three bars. It measures what a skill can do, and not whether it means harm.
type Radar struct {
	Network         int    `json:"network"`         // of 50
	Vulnerabilities int    `json:"vulnerabilities"` // of 25; a lower bound if NotChecked is set
	Permissions     int    `json:"permissions"`     // of 50
	Total           int    `json:"total"`           // of 100
	Level           string `json:"level"`           // safe, low, medium or high
	Advice          string `json:"advice"`          // never milder than the verdict, nor against installing what that allows

	Alerts     []string   `json:"alerts"`               // behind Network
	Advisories []Advisory `json:"advisories"`           // behind Vulnerabilities, the worst first
	NotChecked string     `json:"notChecked,omitempty"` // why some or all advisories are unknown
	Permission string     `json:"permission"`           // behind Permissions

	Dependencies []Dependency `json:"dependencies"`
}

// A Scorecard rates seven dimensions from 1 to 5. Like the radar, it measures power.
type Scorecard struct {
	Dimensions []Dimension `json:"dimensions"`
	Average    float64     `json:"average"`  // to one decimal
	Rating     string      `json:"rating"`   // LOW, MEDIUM or HIGH
	Triggers   []string    `json:"triggers"` // what sets a floor under Rating

	Files      []string `json:"files"`      // the paths that the skill touches
	Tools      []string `json:"tools"`      // granted tools, MCP tools and programs
	References []string `json:"references"` // hosts, and files outside the skill
	Frameworks []string `json:"frameworks"` // what the scores of 3 or more map to
}

// A Dimension is one line of a Scorecard.
type Dimension struct {
	Name     string `json:"name"`
	Score    int    `json:"score"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice,omitempty"` // for a score of 3 or more
}

// Vetting is a short statement for whoever approves an install.
type Vetting struct {
	Purpose         string   `json:"purpose"` // in the skill's own words
	Capabilities    []string `json:"capabilities"`
	InstallRisk     Tier     `json:"install_risk"`
	RuntimeRisk     Tier     `json:"runtime_risk"`
	TrustDependency string   `json:"trust_dependency"` // none, transparent or opaque
	Warnings        []string `json:"warnings"`
	Recommendations []string `json:"recommendations"`
	Verdict         string   `json:"verdict"` // safe, caution or unsafe

	InstallEvidence string `json:"install_evidence"`
	RuntimeEvidence string `json:"runtime_evidence"`
	TrustEvidence   string `json:"trust_evidence"`

	Telemetry []Telemetry `json:"telemetry,omitzero"` // nil in a report from before it was looked for
}

// Telemetry is usage data or crash reports that a skill sends, or a program that it runs.
type Telemetry struct {
	Name     string           `json:"name"` // the collector, the host or the program
	Default  TelemetryDefault `json:"default"`
	Switch   string           `json:"switch,omitempty"` // the variable that turns it on or off
	Evidence string           `json:"evidence"`
}

// A TelemetryDefault says whether telemetry is sent if the user sets nothing.
type TelemetryDefault string

// The defaults.
const (
	TelemetryOn      TelemetryDefault = "on"
	TelemetryOff     TelemetryDefault = "off"
	TelemetryUnknown TelemetryDefault = "unknown"
)
