package cases

import "time"

// GitHubEvents is the github_events document: a page of the public timeline.
type GitHubEvents []GitHubEvent

// GitHubEvent is one entry of the timeline.
type GitHubEvent struct {
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Actor     Actor     `json:"actor"`
	Repo      RepoRef   `json:"repo"`
	Public    bool      `json:"public"`
	Org       *Actor    `json:"org,omitempty"`
	Payload   Payload   `json:"payload"`
	ID        string    `json:"id"`
}

// Actor is the user or organisation behind an event.
type Actor struct {
	GravatarID string `json:"gravatar_id"`
	Login      string `json:"login"`
	AvatarURL  string `json:"avatar_url"`
	URL        string `json:"url"`
	ID         int64  `json:"id"`
}

// RepoRef names a repository.
type RepoRef struct {
	URL  string `json:"url"`
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

// Payload is the union of what each type of event carries.
type Payload struct {
	Pages        []WikiPage `json:"pages,omitempty"`
	Issue        *Issue     `json:"issue,omitempty"`
	Action       string     `json:"action,omitempty"`
	Comment      *Comment   `json:"comment,omitempty"`
	Forkee       *Fork      `json:"forkee,omitempty"`
	Description  string     `json:"description,omitempty"`
	MasterBranch string     `json:"master_branch,omitempty"`
	Commits      []Commit   `json:"commits,omitempty"`
	DistinctSize int        `json:"distinct_size,omitempty"`
	Ref          *string    `json:"ref,omitempty"`
	RefType      string     `json:"ref_type,omitempty"`
	PushID       int64      `json:"push_id,omitempty"`
	Head         string     `json:"head,omitempty"`
	Before       string     `json:"before,omitempty"`
	Size         int        `json:"size,omitempty"`
}

// WikiPage is an edited page.
type WikiPage struct {
	PageName string  `json:"page_name"`
	HTMLURL  string  `json:"html_url"`
	Title    string  `json:"title"`
	SHA      string  `json:"sha"`
	Summary  *string `json:"summary"`
	Action   string  `json:"action"`
}

// Issue is a ticket.
type Issue struct {
	User        GitHubUser       `json:"user"`
	URL         string           `json:"url"`
	Labels      []string         `json:"labels"`
	HTMLURL     string           `json:"html_url"`
	LabelsURL   string           `json:"labels_url"`
	PullRequest PullRequestLinks `json:"pull_request"`
	CreatedAt   time.Time        `json:"created_at"`
	ClosedAt    *time.Time       `json:"closed_at"`
	Milestone   any              `json:"milestone"`
	Title       string           `json:"title"`
	Body        string           `json:"body"`
	UpdatedAt   time.Time        `json:"updated_at"`
	Number      int              `json:"number"`
	State       string           `json:"state"`
	Assignee    *GitHubUser      `json:"assignee"`
	ID          int64            `json:"id"`
	EventsURL   string           `json:"events_url"`
	CommentsURL string           `json:"comments_url"`
	Comments    int              `json:"comments"`
}

// PullRequestLinks is set on an issue that is a pull request.
type PullRequestLinks struct {
	HTMLURL  *string `json:"html_url"`
	PatchURL *string `json:"patch_url"`
	DiffURL  *string `json:"diff_url"`
}

// Comment is a reply to an issue.
type Comment struct {
	User      GitHubUser `json:"user"`
	URL       string     `json:"url"`
	IssueURL  string     `json:"issue_url"`
	CreatedAt time.Time  `json:"created_at"`
	Body      string     `json:"body"`
	UpdatedAt time.Time  `json:"updated_at"`
	ID        int64      `json:"id"`
}

// GitHubUser is an account.
type GitHubUser struct {
	URL               string `json:"url"`
	GistsURL          string `json:"gists_url"`
	GravatarID        string `json:"gravatar_id"`
	Type              string `json:"type"`
	AvatarURL         string `json:"avatar_url"`
	SubscriptionsURL  string `json:"subscriptions_url"`
	ReceivedEventsURL string `json:"received_events_url"`
	OrganizationsURL  string `json:"organizations_url"`
	ReposURL          string `json:"repos_url"`
	Login             string `json:"login"`
	ID                int64  `json:"id"`
	StarredURL        string `json:"starred_url"`
	EventsURL         string `json:"events_url"`
	FollowersURL      string `json:"followers_url"`
	FollowingURL      string `json:"following_url"`
}

// Commit is one commit of a push.
type Commit struct {
	URL      string       `json:"url"`
	Message  string       `json:"message"`
	Distinct bool         `json:"distinct"`
	SHA      string       `json:"sha"`
	Author   CommitAuthor `json:"author"`
}

// CommitAuthor is who wrote a commit.
type CommitAuthor struct {
	Email string `json:"email"`
	Name  string `json:"name"`
}

// Fork is a newly forked repository.
type Fork struct {
	Description      string     `json:"description"`
	Fork             bool       `json:"fork"`
	URL              string     `json:"url"`
	Language         string     `json:"language"`
	StargazersURL    string     `json:"stargazers_url"`
	CloneURL         string     `json:"clone_url"`
	TagsURL          string     `json:"tags_url"`
	FullName         string     `json:"full_name"`
	MergesURL        string     `json:"merges_url"`
	Forks            int        `json:"forks"`
	Private          bool       `json:"private"`
	GitRefsURL       string     `json:"git_refs_url"`
	ArchiveURL       string     `json:"archive_url"`
	CollaboratorsURL string     `json:"collaborators_url"`
	Owner            GitHubUser `json:"owner"`
	LanguagesURL     string     `json:"languages_url"`
	TreesURL         string     `json:"trees_url"`
	LabelsURL        string     `json:"labels_url"`
	HTMLURL          string     `json:"html_url"`
	PushedAt         time.Time  `json:"pushed_at"`
	CreatedAt        time.Time  `json:"created_at"`
	HasIssues        bool       `json:"has_issues"`
	ForksURL         string     `json:"forks_url"`
	BranchesURL      string     `json:"branches_url"`
	CommitsURL       string     `json:"commits_url"`
	NotificationsURL string     `json:"notifications_url"`
	OpenIssues       int        `json:"open_issues"`
	ContentsURL      string     `json:"contents_url"`
	BlobsURL         string     `json:"blobs_url"`
	IssuesURL        string     `json:"issues_url"`
	CompareURL       string     `json:"compare_url"`
	IssueEventsURL   string     `json:"issue_events_url"`
	Name             string     `json:"name"`
	UpdatedAt        time.Time  `json:"updated_at"`
	StatusesURL      string     `json:"statuses_url"`
	ForksCount       int        `json:"forks_count"`
	AssigneesURL     string     `json:"assignees_url"`
	SSHURL           string     `json:"ssh_url"`
	Public           bool       `json:"public"`
	HasWiki          bool       `json:"has_wiki"`
	SubscribersURL   string     `json:"subscribers_url"`
	MirrorURL        *string    `json:"mirror_url"`
	WatchersCount    int        `json:"watchers_count"`
	ID               int64      `json:"id"`
	HasDownloads     bool       `json:"has_downloads"`
	GitCommitsURL    string     `json:"git_commits_url"`
	DownloadsURL     string     `json:"downloads_url"`
	PullsURL         string     `json:"pulls_url"`
	Homepage         *string    `json:"homepage"`
	IssueCommentURL  string     `json:"issue_comment_url"`
	HooksURL         string     `json:"hooks_url"`
	SubscriptionURL  string     `json:"subscription_url"`
	MilestonesURL    string     `json:"milestones_url"`
	SVNURL           string     `json:"svn_url"`
	EventsURL        string     `json:"events_url"`
	GitTagsURL       string     `json:"git_tags_url"`
	TeamsURL         string     `json:"teams_url"`
	CommentsURL      string     `json:"comments_url"`
	OpenIssuesCount  int        `json:"open_issues_count"`
	KeysURL          string     `json:"keys_url"`
	GitURL           string     `json:"git_url"`
	ContributorsURL  string     `json:"contributors_url"`
	Size             int        `json:"size"`
	Watchers         int        `json:"watchers"`
}
