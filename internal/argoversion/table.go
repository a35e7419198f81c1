package argoversion

// How Argo CD reads its settings.
var (
	AnnotationTrackingByDefault = define(Setup, "Objects are tracked by annotation, not by label, unless `application.resourceTrackingMethod` says otherwise.", Version{3, 0, 0})
	AllStatusIgnoredByDefault   = define(Setup, "The `status` of every kind is ignored, not only that of CRDs, unless `ignoreResourceStatusField` says otherwise.", Version{3, 0, 0})
	ShippedExclusions           = define(Setup, "The shipped argocd-cm excludes Endpoints, EndpointSlices and some kinds of cert-manager, Cilium and Kyverno. An argocd-cm of your own does not.", Version{3, 0, 0})
	NoRepositoriesInConfigMap   = define(Setup, "`repositories` and `repository.credentials` in argocd-cm are no longer read.", Version{3, 0, 0})
	ClusterResourcesByName      = define(Setup, "A project's lists of cluster resources can also name objects.", Version{3, 3, 0})
	InClusterSurvivesRename     = define(Setup, "The destination `in-cluster` still means Argo CD's own cluster after a cluster Secret has renamed it.", Version{3, 3, 0})
)

// How it renders.
var (
	ShortRevision8Variable      = define(Rendering, "`$ARGOCD_APP_REVISION_SHORT_8` is set.", Version{2, 14, 0})
	ProjectNameVariable         = define(Rendering, "`$ARGOCD_APP_PROJECT_NAME` is set.", Version{3, 0, 0})
	SubchartNulls               = define(Rendering, "A null in the values removes a subchart's default.", Version{3, 0, 0})
	OCISources                  = define(Rendering, "A `repoURL` that starts with `oci://` names the artifact itself, and `chart` is ignored.", Version{3, 1, 0})
	SkipMarker                  = define(Rendering, "A file that holds `+argocd:skip-file-rendering` is skipped.", Version{3, 1, 0})
	GlobalBuildOptions          = define(Rendering, "`kustomize.buildOptions` also applies to a source with `kustomize.version`, in place of `kustomize.buildOptions.VERSION`.", Version{3, 2, 0})
	ChartsOwnNamespace          = define(Rendering, "Kustomize passes its namespace to `helmCharts`, and no longer sets it on their output.", Version{3, 3, 0})
	KubeVersionAsGiven          = define(Rendering, "Helm no longer fills in a missing patch number of the Kubernetes version.", Version{3, 3, 0})
	ClusterPatchVersion         = define(Rendering, "Helm is told the cluster's patch version.", Version{3, 3, 3})
	ValueFileGlobs              = define(Rendering, "`valueFiles` may hold globs.", Version{3, 4, 0})
	Helm4                       = define(Rendering, "Helm 4 renders in place of Helm 3. They treat null values differently.", Version{3, 5, 0})
	EmptyBlocksDroppedInSources = define(Rendering, "An empty `helm`, `kustomize` or `directory` block no longer chooses the tool inside `sources`.", Version{3, 5, 2})
	ExtensionFilterOptional     = define(Rendering, "`directory.disableExtensionFilter` lets files of any name be read.", Version{3, 6, 0})
	ComponentsNeedKustomization = define(Rendering, "`ignoreMissingComponents` also drops a folder that has no kustomization file.", Version{3, 6, 0})
	BlankLinesBeforeSeparator   = define(Rendering, "Helm keeps the white space before a `---`, which a block scalar may take in.", Version{3, 6, 0})
	ReleaseNameIsLiteral        = define(Rendering, "`releaseName` must be a plain name, and is no longer a template.", Version{3, 4, 15}, Version{3, 5, 9}, Version{3, 6, 3})
	ExternalSchemaRefused       = define(Rendering, "A chart whose `values.schema.json` refers to another file or URL does not render, unless `skipSchemaValidation` is set.", Version{3, 6, 5})
)

// How it compares.
var (
	TrackingIDIgnoresWrittenNamespace = define(Comparing, "A cluster-scoped object's tracking ID has the destination's namespace, even where its manifest names another.", Version{3, 0, 0})
	PreserveUnknownFieldsCompared     = define(Comparing, "A CRD's `spec.preserveUnknownFields` is compared.", Version{3, 0, 3})
	RulesAfterDryRun                  = define(Comparing, "Server-side diff applies ignore rules after its dry run, not before.", Version{3, 2, 0})
	EmptiedMapsKept                   = define(Comparing, "A map that `managedFieldsManagers` empties counts as empty. In other releases it turns into null, which leaves a custom resource OutOfSync in the client-side diff.", Version{3, 2, 0}).endedIn(Version{3, 6, 0})
	ClaimTemplatesUnstamped           = define(Comparing, "The structured-merge diff no longer adds a null `creationTimestamp` to `volumeClaimTemplates`. From Kubernetes 1.34 on, that keeps a StatefulSet OutOfSync.", Version{3, 2, 0})
	NoNullTimestamps                  = define(Comparing, "The structured-merge diff no longer expects `creationTimestamp: null` in a StatefulSet's claim templates.", Version{3, 2, 0})
	ExistingTrackingIDCompared        = define(Comparing, "A wrong tracking ID shows as a difference even on an object that still has the instance label.", Version{3, 4, 6})
	ServerSideApplyMeansDryRun        = define(Comparing, "`ServerSideApply=true` on an Application selects server-side diff. With `ServerSideDiff=false`, or on a resource alone, it selects the client-side diff. The structured-merge diff is gone.", Version{3, 6, 0})
	IgnoreAnnotation                  = define(Comparing, "The annotation `argocd.argoproj.io/ignore-differences` on a resource in Git is an ignore rule. It takes `jsonPointers` only.", Version{3, 6, 0})
	ResourceSelectors                 = define(Comparing, "Objects whose labels do not match `resource.selectors` are not watched.", Version{3, 6, 0})
	SelectorsFilterTargets            = define(Comparing, "Objects in Git that do not match `resource.selectors` are left out, and no longer stay OutOfSync for ever.", Version{3, 6, 4})
)

// How it syncs.
var (
	RespectCopiesLiveValues = define(Syncing, "`RespectIgnoreDifferences` also copies fields that only the live object has, and fields that are patched by replacement.",
		Version{2, 7, 18}, Version{2, 8, 15}, Version{2, 9, 11}, Version{2, 10, 6}, Version{2, 11, 0})
	RespectRestoresUntouched = define(Syncing, "`RespectIgnoreDifferences` puts back the values of Git's that no rule touched, such as a PodDisruptionBudget's selector.",
		Version{3, 3, 13}, Version{3, 4, 5}, Version{3, 5, 0})
	ClientSideApplyMigration = define(Syncing, "A server-side apply first takes over the fields of `kubectl-client-side-apply`, and so removes those that Git lacks.", Version{3, 1, 0})
	PruneOptionOnApplication = define(Syncing, "`Prune=false` and `Prune=confirm` also work among an Application's sync options.", Version{3, 4, 0})
	RespectMergesCustomLists = define(Syncing, "`RespectIgnoreDifferences` merges a custom resource's lists where the published schema has a patch merge key. A CRD has those only in `metadata`, so other lists are still copied whole.", Version{3, 6, 0}).alsoIn(Version{3, 2, 0})
)
