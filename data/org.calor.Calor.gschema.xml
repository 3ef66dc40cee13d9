<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="calor">
  <schema id="org.calor.Calor" path="/org/calor/Calor/">
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="window-width" type="i">
      <default>1280</default>
      <summary>Width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <default>800</default>
      <summary>Height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="show-navigator" type="b">
      <default>true</default>
      <summary>Whether the list of projects is shown</summary>
    </key>
    <key name="open-projects" type="as">
      <default>[]</default>
      <summary>Folders of the projects in the navigator</summary>
    </key>
    <key name="last-project" type="s">
      <default>''</default>
      <summary>Folder of the project that the next start shows</summary>
    </key>
    <key name="recent-items" type="as">
      <default>[]</default>
      <summary>Folders of recent projects and results, newest first</summary>
    </key>
    <key name="source-path-rules" type="a(ss)">
      <default>[]</default>
      <summary>Where source files are on this machine</summary>
      <description>Each rule replaces the start of a path in a result with a local folder.</description>
    </key>
    <key name="hidden-columns" type="as">
      <default>[]</default>
      <summary>Columns that grids hide although they are shown by default</summary>
    </key>
    <key name="shown-columns" type="as">
      <default>[]</default>
      <summary>Columns that grids show although they are hidden by default</summary>
    </key>
  </schema>
</schemalist>
