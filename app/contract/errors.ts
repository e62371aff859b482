/** Every code that a failure can have. docs/reference/answers.md explains those of tools. */
export type ErrorCode =
  | `invalid_${'arguments' | 'url' | 'selector'}`
  | `no_${'session' | 'page' | 'dialog' | 'such_option'}`
  | `nav_${'blank' | 'failed' | 'download' | 'timeout'}`
  | `not_${'found' | 'visible' | 'stable' | 'editable' | 'permitted'}`
  | ('unknown_tool' | 'http_error' | 'login_required' | 'ambiguous_selector' | 'stale_ref' | 'covered' | 'disabled')
  | ('value_mismatch' | 'file_not_allowed' | 'eval_error' | 'dialog_open' | 'page_crashed' | 'timeout' | 'cancelled')
  | (
      | 'form_refused'
      | 'file_unreadable'
      | 'site_tool_failed'
      | 'recipe_changed'
      | 'recipe_broken'
      | 'item_in_doubt'
      | 'items_failed'
    )
  | ('waiting_for_person' | 'cancelled_by_person' | 'browser_failed' | 'person_has_control' | 'paused')
  | ('domain_blocked' | 'relay_local_address' | 'limit_exceeded' | 'storage_failed' | 'internal_error')
  // Only the command line and the panel get these.
  | ('app_stopped' | 'start_failed' | 'setup_failed' | 'protocol_error' | 'config_unusable' | 'connector_off')
  | 'unreachable';
