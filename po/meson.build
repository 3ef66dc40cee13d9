i18n.gettext('calor', preset: 'glib', args: ['--no-location', '--add-comments=Translators'])
